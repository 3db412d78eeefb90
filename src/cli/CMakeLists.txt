find_package(CLI11 2.1 QUIET)
if(NOT CLI11_FOUND)
    message(STATUS "CLI11 was not found: leaving out the markov tool")
    return()
endif()
find_package(nlohmann_json REQUIRED)
include(GNUInstallDirs)

file(GLOB_RECURSE markov_tool_sources CONFIGURE_DEPENDS *.cpp "${PROJECT_SOURCE_DIR}/src/posix/*.cpp")
add_executable(markov_tool ${markov_tool_sources})
target_compile_features(markov_tool PRIVATE cxx_std_20)
target_include_directories(markov_tool PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(markov_tool PRIVATE markov::markov CLI11::CLI11 nlohmann_json::nlohmann_json)
markov_warnings(markov_tool)
markov_compile_in_batches(markov_tool)
# The tool opens libmarkov_mpi only when it is asked to, so it needs no MPI to build or to run.
target_link_libraries(markov_tool PRIVATE ${CMAKE_DL_LIBS})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_BINDIR}"
           OUTPUT_VARIABLE library_folder)
set_target_properties(markov_tool PROPERTIES
    OUTPUT_NAME markov
    INSTALL_RPATH "$ORIGIN/${library_folder}")
install(TARGETS markov_tool RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}")
