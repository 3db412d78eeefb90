/* The program's own malloc family and pthread_create, which fail on request. */
#ifndef MARKOV_TESTS_ALLOCATOR_H
#define MARKOV_TESTS_ALLOCATOR_H

#include <stdbool.h>
#include <stdint.h>

/** False without glibc, and under a sanitizer, which has an allocator of its own. */
bool allocator_is_replaced(void);

/** Counts the requests of all threads from 0, and refuses those from `first` to `last`. */
void refuse_requests(int64_t first, int64_t last);

/** The calling thread's requests are from now on neither counted nor refused. */
void spare_this_thread(void);

/** Ends the refusing, and returns the count. */
int64_t stop_refusing(void);

int64_t live_blocks(void);

/** Prints where the first refusal was, as addresses for addr2line. Safe in a signal handler. */
void print_refusal(void);

#endif
