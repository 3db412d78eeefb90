markov_test_program(opencl_present present.c)
add_test(NAME opencl_present COMMAND opencl_present)
set_tests_properties(opencl_present PROPERTIES SKIP_RETURN_CODE 77
                                               ENVIRONMENT "${MARKOV_TEST_ENVIRONMENT}")

find_program(OCLGRIND oclgrind)
if(NOT MARKOV_HAS_OPENCL OR NOT OCLGRIND)
    message(STATUS "OpenCL or Oclgrind not found: leaving out the search for data races")
    return()
endif()

markov_test_program(kernel_tour kernel_tour.c)
add_test(NAME oclgrind
         COMMAND "${CMAKE_COMMAND}" "-DOCLGRIND=${OCLGRIND}" "-DPROGRAM=$<TARGET_FILE:kernel_tour>"
                 "-DLOG=${CMAKE_CURRENT_BINARY_DIR}/oclgrind.log"
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.cmake")
set_tests_properties(oclgrind PROPERTIES ENVIRONMENT "MARKOV_TEST_DEVICES=opencl")
