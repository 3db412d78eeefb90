find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(NOT Python3_Interpreter_FOUND OR NOT TARGET markov_tool)
    message(STATUS "Python 3 or the markov tool not found: leaving out the tool's tests")
    return()
endif()

function(markov_tool_test name)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${ARGN}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "MARKOV_TOOL=$<TARGET_FILE:markov_tool>;${MARKOV_TEST_ENVIRONMENT}"
        SKIP_RETURN_CODE 77)
endfunction()

file(GLOB tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
list(REMOVE_ITEM tests test_include_check.py test_mpi.py)
foreach(file IN LISTS tests)
    string(REGEX REPLACE "^test_(.*)\\.py$" "\\1" part ${file})
    markov_tool_test(tool_${part} -m unittest test_${part})
endforeach()
markov_tool_test(tool_report_browser browser_report.py)
markov_tool_test(include_check -m unittest test_include_check)
markov_tool_test(cases run_cases.py)
if(MARKOV_OPENCL)
    markov_tool_test(cases_opencl run_cases.py --device opencl --seeds 1)
endif()

if(TARGET markov_mpi AND MPIEXEC_EXECUTABLE)
    markov_tool_test(tool_mpi -m unittest test_mpi)
    set_property(TEST tool_mpi APPEND PROPERTY
                 ENVIRONMENT MARKOV_MPIEXEC=${MPIEXEC_EXECUTABLE} ${MARKOV_MPI_ENVIRONMENT})
    set_tests_properties(tool_mpi PROPERTIES TIMEOUT 600 RESOURCE_LOCK mpirun)
endif()
