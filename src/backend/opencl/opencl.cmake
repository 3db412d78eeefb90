# The OpenCL back end. It needs only headers: the loader is opened at run time.

find_path(MARKOV_OPENCL_INCLUDE_DIR CL/opencl.hpp)
if(NOT MARKOV_OPENCL OR NOT MARKOV_OPENCL_INCLUDE_DIR)
    message(STATUS "libmarkov: leaving out the OpenCL back end (MARKOV_OPENCL is off, or CL/opencl.hpp is absent)")
    set(MARKOV_HAS_OPENCL OFF)
    target_sources(markov PRIVATE ${CMAKE_CURRENT_LIST_DIR}/absent.cpp)
    return()
endif()
set(MARKOV_HAS_OPENCL ON)

file(GLOB_RECURSE markov_kernels CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/kernels
     ${PROJECT_SOURCE_DIR}/kernels/*.cl)
set(markov_kernel_cases "")
foreach(kernel IN LISTS markov_kernels)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/${kernel})
    file(READ ${PROJECT_SOURCE_DIR}/kernels/${kernel} text)
    string(REGEX REPLACE "\\.cl$" "" name ${kernel})
    string(APPEND markov_kernel_cases
           "    if (name == \"${name}\")\n        return R\"kernel(#line 1 \"${kernel}\"\n${text})kernel\";\n")
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/sources.cpp.in generated/kernel_sources.cpp @ONLY)

file(GLOB markov_opencl_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
list(FILTER markov_opencl_sources EXCLUDE REGEX "/absent\\.cpp$")
target_sources(markov
    PRIVATE ${markov_opencl_sources} ${CMAKE_CURRENT_BINARY_DIR}/generated/kernel_sources.cpp)
target_include_directories(markov SYSTEM PRIVATE ${MARKOV_OPENCL_INCLUDE_DIR})
