#include "support/flows.h"

void push_both_ways(edge_list *graph, int64_t a, int64_t b, double weight) {
    push_edge(graph, a, b, weight);
    push_edge(graph, b, a, weight);
}

double *flow_shares(const edge_list *graph) {
    double *shares = ALLOCATE(double, graph->states);
    long double total = 0;
    for (int64_t edge = 0; edge < graph->count; ++edge) {
        shares[graph->sources[edge]] += graph->weights[edge];
        total += graph->weights[edge];
    }
    for (int64_t state = 0; state < graph->states; ++state) {
        shares[state] /= (double)total;
    }
    return shares;
}

markov_chain *chain_of_flows(markov_engine *engine, edge_list *graph,
                             const markov_chain_options *options) {
    const markov_array sources = markov_vector(graph->sources, MARKOV_INT64, graph->count);
    const markov_array targets = markov_vector(graph->targets, MARKOV_INT64, graph->count);
    const markov_array weights = markov_vector(graph->weights, MARKOV_FLOAT64, graph->count);
    markov_chain *chain = NULL;
    assert_ok(markov_chain_from_edges(engine, graph->states, &sources, &targets, &weights, options,
                                      &chain));
    free_edge_list(graph);
    return chain;
}

markov_chain *chain_of_matrix(markov_engine *engine, const double *matrix, int64_t states,
                              bool is_sparse, const markov_chain_options *options) {
    if (!is_sparse) {
        const markov_array array = markov_matrix(matrix, MARKOV_FLOAT64, states, states);
        markov_chain *chain = NULL;
        assert_ok(markov_chain_create(engine, &array, options, &chain));
        return chain;
    }
    edge_list graph = {.states = states};
    for (int64_t entry = 0; entry < states * states; ++entry) {
        if (matrix[entry] > 0) {
            push_edge(&graph, entry / states, entry % states, matrix[entry]);
        }
    }
    return chain_of_flows(engine, &graph, options);
}

double l1_distance(const double *a, const double *b, int64_t count) {
    double distance = 0;
    for (int64_t i = 0; i < count; ++i) {
        distance += fabs(a[i] - b[i]);
    }
    return distance;
}
