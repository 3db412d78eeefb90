/* The executor's callbacks, over an MPI communicator. */
#ifndef MARKOV_MPI_TRANSPORT_H
#define MARKOV_MPI_TRANSPORT_H

#include <markov/mpi.h>

/**
 * Fills the table for a duplicate of `communicator`, which its release frees. It is collective, and
 * returns MPI's error code.
 */
int open_transport(MPI_Comm communicator, markov_transport *transport);

/** Whether the thread level of a running MPI lets the calling thread use it. */
int thread_may_call_mpi(void);

#endif
