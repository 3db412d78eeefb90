/* Chains for the tests of <markov/analysis.h>. Everything lives in scratch memory. */
#ifndef MARKOV_TESTS_QUESTIONS_H
#define MARKOV_TESTS_QUESTIONS_H

#include "support/flows.h"
#include "support/replies.h"
#include "support/scratch.h"

enum { DENSE, SPARSE, FORMS };

/** `matrix` is n x n, and `form` is DENSE or SPARSE. */
markov_chain *chain_in_form(const target *on, int form, int64_t n, const double *matrix);

/** A sparse chain. It frees the edges. */
markov_chain *chain_of_edges(const target *on, edge_list *edges,
                             const markov_chain_options *options);

/** A sparse walk on a line, which holds where it cannot move, or with `absorbs` stops at an end. */
markov_chain *line_walk(const target *on, int64_t n, double up, double down, bool absorbs);

/** The number of balls in one of two urns, when a random ball moves with probability `moving`. */
markov_chain *ehrenfest_urn(const target *on, int64_t balls, double moving);

/** A few random edges, with a random choice of damping, restart and rule for dangling states. */
markov_chain *random_jumping_chain(const target *on, rng *random, int64_t n);

/** The chain's "matrix". */
double *matrix_of(const markov_chain *chain, int64_t n);

/** Asserts a relative error, so that zeros and infinities must be exact. */
#define assert_all_close(actual, expected, count, tolerance)                                       \
    check_all_close(__FILE__, __LINE__, (actual), (expected), (count), (tolerance))

void check_all_close(const char *file, int line, const double *actual, const double *expected,
                     int64_t count, double tolerance);

#endif
