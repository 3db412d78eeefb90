# What runs under mpirun. The programs that use support/ranks.h also run as threads, without MPI.
if(NOT TARGET markov_mpi)
    return()
endif()
