# The test programs share PoCL's compiled kernels, and a fresh build folder starts without any.
set(MARKOV_TEST_ENVIRONMENT "POCL_CACHE_DIR=${CMAKE_BINARY_DIR}/pocl-cache"
                            "MARKOV_KERNEL_CACHE=off")

include(mpi/register.cmake)

find_library(CMOCKA_LIBRARY cmocka)
find_path(CMOCKA_INCLUDE_DIR cmocka.h)
if(CMOCKA_LIBRARY AND CMOCKA_INCLUDE_DIR)
    find_package(Threads REQUIRED)
    file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
    add_library(markov_test_support STATIC ${support_sources})
    target_include_directories(markov_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
    target_include_directories(markov_test_support SYSTEM PUBLIC "${CMOCKA_INCLUDE_DIR}")
    target_compile_definitions(markov_test_support PUBLIC _XOPEN_SOURCE=700)
    target_link_libraries(markov_test_support PUBLIC markov::markov "${CMOCKA_LIBRARY}"
                                                     Threads::Threads ${CMAKE_DL_LIBS} m)
    markov_warnings(markov_test_support)

    function(markov_test_program name source)
        add_executable(${name} "${source}")
        target_link_libraries(${name} PRIVATE markov_test_support)
        markov_warnings(${name})
    endfunction()

    file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
    foreach(source IN LISTS test_sources)
        get_filename_component(name "${source}" NAME_WE)
        markov_test_program(${name} "${source}")
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES ENVIRONMENT "${MARKOV_TEST_ENVIRONMENT}")
        if(name MATCHES "^test_neural_")
            set_tests_properties(${name} PROPERTIES LABELS neural)
        endif()
    endforeach()

    markov_test_program(longest_sequence longest_sequence.c) # Too large for CTest.

    add_subdirectory(memory)
    add_subdirectory(opencl)
    add_subdirectory(mpi)
else()
    message(STATUS "CMocka not found: leaving out the library's tests")
endif()

foreach(part IN ITEMS tool install fashion fuzz compatibility)
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt")
        add_subdirectory(${part})
    endif()
endforeach()
