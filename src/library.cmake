# The shared library. Its dependencies are headers only, so it needs just the C and C++ run-times.

find_package(Threads REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json 3.10 REQUIRED)
find_path(MARKOV_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
find_path(MARKOV_RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

file(GLOB_RECURSE markov_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.cpp)
list(FILTER markov_sources EXCLUDE REGEX "/src/(cli|mpi|backend/opencl|backend/cpu/simd)/")

add_library(markov SHARED ${markov_sources})
add_library(markov::markov ALIAS markov)
markov_warnings(markov)
set_target_properties(markov PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION 0
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    LINK_DEPENDS ${PROJECT_SOURCE_DIR}/src/exports.map)
target_include_directories(markov
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(markov SYSTEM
    PRIVATE ${MARKOV_HIGHWAY_INCLUDE_DIR} ${MARKOV_RANDOM123_INCLUDE_DIR})
target_compile_definitions(markov PRIVATE MARKOV_VERSION="${PROJECT_VERSION}" EIGEN_DONT_PARALLELIZE)
target_compile_options(markov PRIVATE -fno-math-errno -fno-trapping-math)
target_link_libraries(markov
    PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(markov
    PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/exports.map
            LINKER:-z,nodelete) # A thread runs the library's code as it ends, even after dlclose.

include(${PROJECT_SOURCE_DIR}/src/backend/cpu/kernels.cmake)
include(${PROJECT_SOURCE_DIR}/src/backend/opencl/opencl.cmake)
markov_compile_in_batches(markov)

install(TARGETS markov EXPORT markov-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/markov TYPE INCLUDE PATTERN mpi.h EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICE TYPE DOC)
