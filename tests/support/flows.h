/* Helpers for the tests of long-run distributions. */
#ifndef MARKOV_TESTS_FLOWS_H
#define MARKOV_TESTS_FLOWS_H

#include "support/edges.h"

void push_both_ways(edge_list *graph, int64_t a, int64_t b, double weight);

/** The weight out of each state, scaled to sum to 1, to be given to free(). That is the stationary
 * distribution if as much weight goes into each state. */
double *flow_shares(const edge_list *graph);

/** A sparse chain. It frees the edges. */
markov_chain *chain_of_flows(markov_engine *engine, edge_list *graph,
                             const markov_chain_options *options);

/** A chain with the rows of a square matrix, stored densely or by its non-zeros. */
markov_chain *chain_of_matrix(markov_engine *engine, const double *matrix, int64_t states,
                              bool is_sparse, const markov_chain_options *options);

double l1_distance(const double *a, const double *b, int64_t count);

#endif
