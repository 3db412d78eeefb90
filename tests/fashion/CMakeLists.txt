find_package(ZLIB QUIET)
if(NOT ZLIB_FOUND)
    message(STATUS "zlib not found: leaving out the Fashion-MNIST example")
    return()
endif()

add_executable(example_fashion "${PROJECT_SOURCE_DIR}/examples/fashion.c")
target_link_libraries(example_fashion PRIVATE markov::markov ZLIB::ZLIB)
markov_warnings(example_fashion)

add_test(NAME neural_fashion
         COMMAND "${CMAKE_COMMAND}" -DEXAMPLE=$<TARGET_FILE:example_fashion>
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/check.cmake")
set_tests_properties(neural_fashion PROPERTIES
    LABELS neural ENVIRONMENT "${MARKOV_TEST_ENVIRONMENT}" SKIP_REGULAR_EXPRESSION "Skipped: ")
