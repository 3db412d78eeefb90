# Built here too, so that the example is held to the project's warnings and static checks.
add_executable(example_nile "${PROJECT_SOURCE_DIR}/examples/nile.c")
target_link_libraries(example_nile PRIVATE markov::markov)
markov_warnings(example_nile)
if(TARGET markov_mpi)
    add_executable(example_resample "${PROJECT_SOURCE_DIR}/examples/resample.c")
    target_link_libraries(example_resample PRIVATE markov::mpi)
    markov_warnings(example_resample)
endif()

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
find_package(PkgConfig QUIET)
if(NOT Python3_Interpreter_FOUND OR NOT PKG_CONFIG_FOUND OR NOT TARGET markov_tool)
    message(STATUS "Python 3, pkg-config or the markov tool not found: leaving out the install test")
    return()
endif()

include(GNUInstallDirs)
set(environment
    "BUILD=${PROJECT_BINARY_DIR}" "BINDIR=${CMAKE_INSTALL_BINDIR}" "LIBDIR=${CMAKE_INSTALL_LIBDIR}"
    "CC=${CMAKE_C_COMPILER}" "CMAKE=${CMAKE_COMMAND}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
    "NM=${CMAKE_NM}" "READELF=${CMAKE_READELF}" "PKG_CONFIG=${PKG_CONFIG_EXECUTABLE}")
add_test(NAME install COMMAND Python3::Interpreter -B -m unittest test_install
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(install PROPERTIES ENVIRONMENT "${environment};${MARKOV_TEST_ENVIRONMENT}")

if(TARGET markov_mpi AND MPIEXEC_EXECUTABLE)
    add_test(NAME install_mpi COMMAND Python3::Interpreter -B -m unittest test_install_mpi
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(install_mpi PROPERTIES
        ENVIRONMENT "${environment};MPIEXEC=${MPIEXEC_EXECUTABLE};${MARKOV_MPI_ENVIRONMENT}"
        TIMEOUT 300 RESOURCE_LOCK mpirun)
endif()
