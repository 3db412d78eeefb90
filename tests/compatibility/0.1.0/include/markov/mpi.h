/* Executors for MPI, from libmarkov_mpi. Not part of <markov/markov.h>. */
#ifndef MARKOV_MPI_H
#define MARKOV_MPI_H

#include <markov/executor.h>

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Each call is collective over its communicator. The executor works on a duplicate, so its messages
 * never meet the caller's, and MPI's errors come back as MARKOV_ERROR_IO. Give it to
 * markov_executor_destroy(), before or after MPI is finalised.
 */

/** For an intracommunicator of the caller, who starts and finalises MPI. */
MARKOV_API markov_status markov_mpi_executor_create(MPI_Comm communicator,
                                                    markov_executor **executor);

/** The same for the result of MPI_Comm_c2f(), or of py2f() in mpi4py. */
MARKOV_API markov_status markov_mpi_executor_from_fortran(int64_t communicator,
                                                          markov_executor **executor);

/**
 * For MPI_COMM_WORLD. If nobody has started MPI, this does, and finalises it at exit. A process
 * that exits with a failure waits only a few seconds for the others, so that the job ends.
 */
MARKOV_API markov_status markov_mpi_executor_world(markov_executor **executor);

#ifdef __cplusplus
}
#endif

#endif
