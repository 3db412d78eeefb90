markov_test_program(opencl_present present.c)
add_test(NAME opencl_present COMMAND opencl_present)
set_tests_properties(opencl_present PROPERTIES SKIP_RETURN_CODE 77
                                               ENVIRONMENT "${MARKOV_TEST_ENVIRONMENT}")

if(MARKOV_HAS_OPENCL)
    add_library(opencl_stand_in SHARED stand_in.c)
    target_include_directories(opencl_stand_in SYSTEM PUBLIC "${MARKOV_OPENCL_INCLUDE_DIR}")
    target_compile_definitions(opencl_stand_in PRIVATE _XOPEN_SOURCE=700)
    target_link_libraries(opencl_stand_in PRIVATE ${CMAKE_DL_LIBS})
    markov_warnings(opencl_stand_in)

    markov_test_program(device_faults device_faults.c)
    target_sources(device_faults PRIVATE device_calls.c)
    target_link_libraries(device_faults PRIVATE opencl_stand_in)
    add_test(NAME device_faults COMMAND device_faults)
    set_tests_properties(device_faults PROPERTIES ENVIRONMENT "${MARKOV_TEST_ENVIRONMENT}")
endif()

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
