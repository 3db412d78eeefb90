find_package(CLI11 2.1 QUIET)
if(NOT CLI11_FOUND)
    message(STATUS "CLI11 was not found: leaving out the markov tool")
    return()
endif()
find_package(nlohmann_json REQUIRED)
include(GNUInstallDirs)

add_executable(markov_tool
    analysis.cpp
    analysis_mixing.cpp
    analysis_passage.cpp
    analysis_structure.cpp
    analyze_command.cpp
    arguments.cpp
    assessment.cpp
    chain_file.cpp
    chain_options.cpp
    converge_command.cpp
    devices_command.cpp
    distribution.cpp
    edges.cpp
    estimate_command.cpp
    fit_command.cpp
    inference_commands.cpp
    library.cpp
    main.cpp
    matrix.cpp
    output.cpp
    output_file.cpp
    series.cpp
    simulate_command.cpp
    state_names.cpp
    step_command.cpp
    table.cpp)
target_compile_features(markov_tool PRIVATE cxx_std_20)
target_include_directories(markov_tool PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(markov_tool PRIVATE markov::markov CLI11::CLI11 nlohmann_json::nlohmann_json)
markov_warnings(markov_tool)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_BINDIR}"
           OUTPUT_VARIABLE library_folder)
set_target_properties(markov_tool PROPERTIES
    OUTPUT_NAME markov
    INSTALL_RPATH "$ORIGIN/${library_folder}")
install(TARGETS markov_tool RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}")
