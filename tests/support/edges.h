/* Chains from lists of weighted edges, and a textbook solver to check them by. */
#ifndef MARKOV_TESTS_EDGES_H
#define MARKOV_TESTS_EDGES_H

#include "support/random.h"
#include "support/targets.h"

/** Start one as `edge_list edges = {.states = n}`. */
typedef struct edge_list {
    int64_t states;
    int64_t count;
    int64_t room;
    int64_t *sources;
    int64_t *targets;
    double *weights;
} edge_list;

void push_edge(edge_list *edges, int64_t source, int64_t destination, double weight);
void free_edge_list(edge_list *edges);

/** An irreducible chain: a ring, and `degree` more edges from each state, with no way back. */
edge_list random_edge_list(rng *random, int64_t states, int64_t degree);

/** The transition matrix, to be given to free(). */
double *edge_list_matrix(const edge_list *edges);
markov_chain *edge_list_chain(markov_engine *engine, const edge_list *edges, bool is_dense);

/**
 * Solves x = b + Q x, or x = b + x Q if `from_left`, in long double and in place. Q is the n x n
 * `matrix` without the row and column of the state `outside`, where x is 0.
 */
void solve_without(const double *matrix, int64_t n, int64_t outside, bool from_left, double *b);

/** Asserts that each value is within a share `tolerance` of the one expected, or within `floor`. */
void assert_relatively_near(const double *actual, const double *expected, int64_t count,
                            double tolerance, double floor);

#endif
