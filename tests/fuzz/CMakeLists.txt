if(NOT TARGET markov_tool)
    return()
endif()
find_package(nlohmann_json REQUIRED)
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cpp)

if(NOT MARKOV_SANITIZE MATCHES fuzzer)
    # Never built: it gives clang-tidy the commands.
    add_library(fuzzer OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
else()
    # The tool without its command line, and without the commands but `filter --follow`.
    get_target_property(readers markov_tool SOURCES)
    list(FILTER readers EXCLUDE REGEX
         "/cli/(job/|report/|analysis|arguments|assessment|main)|(options|_commands?)\\.cpp$")
    list(APPEND readers ${PROJECT_SOURCE_DIR}/src/cli/follow_command.cpp)
    list(SORT readers)
    add_executable(fuzzer ${fuzz_sources} ${readers})
    markov_compile_in_batches(fuzzer)
    target_compile_definitions(fuzzer PRIVATE MARKOV_FUZZER)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

    # Eigen and the SIMD kernels read no file, and would take most of the time to build.
    set(list ${CMAKE_CURRENT_SOURCE_DIR}/uninstrumented.txt)
    target_compile_options(markov
        PRIVATE -fsanitize-ignorelist=${list} -fsanitize-coverage-ignorelist=${list})
    foreach(kernels IN ITEMS markov_baseline_kernels markov_avx2_kernels)
        if(TARGET ${kernels})
            target_compile_options(${kernels} PRIVATE -O0 -g0 -fno-sanitize=all)
        endif()
    endforeach()
endif()

target_include_directories(fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzzer PRIVATE markov::markov nlohmann_json::nlohmann_json)
markov_warnings(fuzzer)
