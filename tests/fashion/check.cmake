# Runs the program EXAMPLE, which is examples/fashion.c, and checks the figures that it prints.
cmake_minimum_required(VERSION 3.22)

set(folder /usr/share/datasets/fashion-mnist)
if(NOT EXISTS "${folder}" AND NOT "$ENV{CI}" STREQUAL "true")
    message("Skipped: there is no ${folder}")
    return()
endif()

execute_process(COMMAND "${EXAMPLE}" OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE
                COMMAND_ERROR_IS_FATAL ANY)
if(NOT output MATCHES "accuracy: ([0-9.]+)%.*network ([0-9]+), hybrid ([0-9]+)")
    message(FATAL_ERROR "The output lacks the accuracy or the errors")
endif()
if(CMAKE_MATCH_1 LESS 87)
    message(FATAL_ERROR "The accuracy is below 87%")
endif()
math(EXPR doubled "2 * ${CMAKE_MATCH_3}")
if(doubled GREATER CMAKE_MATCH_2)
    message(FATAL_ERROR "The hybrid model does not halve the network's errors")
endif()
