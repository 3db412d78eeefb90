cmake_minimum_required(VERSION 3.22)
project(markov VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Markov chains and hidden Markov models on SIMD CPUs and OpenCL devices")

option(MARKOV_OPENCL "Build the OpenCL back end" ON)
option(MARKOV_AVX512 "Build the AVX-512 kernels on x86-64" ON)
option(MARKOV_MPI "Build libmarkov_mpi, if MPI is found" ON)
option(MARKOV_BUILD_TOOL "Build the markov tool" ON)
option(MARKOV_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MARKOV_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(MARKOV_WERROR "Treat compiler warnings as errors" OFF)
set(MARKOV_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

include(GNUInstallDirs)
enable_testing()

function(markov_warnings target)
    target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${MARKOV_WERROR}>:-Werror>)
endfunction()

if(MARKOV_SANITIZE)
    # First, so that the caller's flags can turn single checks off.
    foreach(flags IN ITEMS CMAKE_C_FLAGS CMAKE_CXX_FLAGS)
        string(PREPEND ${flags} "-fsanitize=${MARKOV_SANITIZE} -fno-sanitize-recover=all ")
    endforeach()
else() # Clang links a sanitizer's run-time into programs alone.
    add_link_options(LINKER:--no-undefined)
endif()

include(src/batches.cmake)
include(src/library.cmake)

function(markov_add_part folder wanted)
    if(wanted AND EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    endif()
endfunction()

# A wheel must not depend on the MPI of the machine that built it.
if(MARKOV_MPI AND NOT SKBUILD)
    find_package(MPI 3.0 QUIET COMPONENTS C)
    if(MPI_C_FOUND)
        add_subdirectory(src/mpi)
    else()
        message(STATUS "MPI not found: leaving out libmarkov_mpi")
    endif()
endif()

markov_add_part(pkgconfig ON)
markov_add_part(src/cli ${MARKOV_BUILD_TOOL})
markov_add_part(tests ${MARKOV_BUILD_TESTS})
markov_add_part(bench ${MARKOV_BUILD_BENCHMARKS})

if(SKBUILD)
    include(bindings/python/wheel.cmake)
endif()
