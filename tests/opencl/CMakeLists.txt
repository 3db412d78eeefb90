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

    foreach(name IN ITEMS device_faults device_limits)
        markov_test_program(${name} ${name}.c)
        target_sources(${name} PRIVATE device_calls.c)
        target_link_libraries(${name} PRIVATE opencl_stand_in)
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES ENVIRONMENT "${MARKOV_TEST_ENVIRONMENT}")
    endforeach()
    # It finds all its programs in PoCL's cache then.
    set_tests_properties(device_limits PROPERTIES DEPENDS device_faults)
endif()

find_program(OCLGRIND oclgrind)
if(NOT MARKOV_HAS_OPENCL OR NOT OCLGRIND)
    message(STATUS "OpenCL or Oclgrind not found: leaving out the search for data races")
    return()
endif()

markov_test_program(kernel_tour kernel_tour.c)
function(markov_oclgrind_test name options arguments)
    add_test(NAME ${name}
             COMMAND "${CMAKE_COMMAND}" "-DOCLGRIND=${OCLGRIND};${options}"
                     "-DPROGRAM=$<TARGET_FILE:kernel_tour>;${arguments}"
                     "-DLOG=${CMAKE_CURRENT_BINARY_DIR}/${name}.log"
                     -P "${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.cmake")
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "MARKOV_TEST_DEVICES=opencl")
endfunction()

markov_oclgrind_test(oclgrind "" "")
markov_oclgrind_test(oclgrind_small_device
                     "--max-wgsize;64;--local-mem-size;16384;--global-mem-size;4194304" small)
