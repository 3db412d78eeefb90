# A user's project. The test copies it out of the checkout, with examples/nile.c beside it.
cmake_minimum_required(VERSION 3.16)
project(consumer LANGUAGES C)

find_package(markov 0 REQUIRED)
add_executable(nile nile.c)
set_target_properties(nile PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(nile PRIVATE markov::markov)
