# A user's project. The test copies it out of the checkout, with examples/resample.c beside it.
cmake_minimum_required(VERSION 3.16)
project(mpi_consumer LANGUAGES C)

find_package(markov 0 REQUIRED COMPONENTS mpi)
add_executable(resample resample.c)
set_target_properties(resample PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(resample PRIVATE markov::mpi)
