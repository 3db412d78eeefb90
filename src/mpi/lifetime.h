/* Starting MPI for a program that does not, and ending it. */
#ifndef MARKOV_MPI_LIFETIME_H
#define MARKOV_MPI_LIFETIME_H

/** Starts MPI unless somebody has, and then finalises it at exit. Returns MPI's error code. */
int start_mpi(void);

#endif
