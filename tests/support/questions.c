#include "support/questions.h"

markov_chain *chain_in_form(const target *on, int form, int64_t n, const double *matrix) {
    return scratch_chain(chain_of_matrix(on->engine, matrix, n, form == SPARSE, NULL));
}

markov_chain *chain_of_edges(const target *on, edge_list *edges,
                             const markov_chain_options *options) {
    return scratch_chain(chain_of_flows(on->engine, edges, options));
}

markov_chain *line_walk(const target *on, int64_t n, double up, double down, bool absorbs) {
    edge_list edges = {.states = n};
    for (int64_t i = 0; i < n; ++i) {
        const bool stops = absorbs && (i == 0 || i == n - 1);
        push_edge(&edges, i, stops || i == n - 1 ? i : i + 1, up);
        push_edge(&edges, i, stops || i == 0 ? i : i - 1, down);
        push_edge(&edges, i, i, 1 - (up + down));
    }
    return chain_of_edges(on, &edges, NULL);
}

markov_chain *ehrenfest_urn(const target *on, int64_t balls, double moving) {
    edge_list edges = {.states = balls + 1};
    for (int64_t i = 0; i <= balls; ++i) {
        if (i < balls)
            push_edge(&edges, i, i + 1, moving * (double)(balls - i));
        if (i > 0)
            push_edge(&edges, i, i - 1, moving * (double)i);
        push_edge(&edges, i, i, (1 - moving) * (double)balls);
    }
    return chain_of_edges(on, &edges, NULL);
}

markov_chain *random_jumping_chain(const target *on, rng *random, int64_t n) {
    const int64_t count = 1 + random_below(random, 2 * n);
    edge_list edges = {.states = n};
    while (edges.count < count) {
        const int64_t source = random_below(random, n);
        const int64_t to = random_below(random, n);
        push_edge(&edges, source, to, 0.1 + random_uniform(random));
    }
    double *landing = SCRATCH(double, n);
    for (int64_t left = 1 + random_below(random, 2 * n); left > 0; left /= 2)
        landing[random_below(random, n)] += 1;
    if (random_below(random, 3) == 0)
        random_distribution(random, false, landing, n);
    const markov_array restart = markov_vector(landing, MARKOV_FLOAT64, n);
    SIZED(markov_chain_options, options);
    options.damping = random_below(random, 3) == 0 ? 0.8 : 1;
    options.restart = random_below(random, 4) == 0 ? NULL : &restart;
    options.dangling = MARKOV_DANGLING_RESTART + (int32_t)random_below(random, 3);
    return chain_of_edges(on, &edges, &options);
}

double *matrix_of(const markov_chain *chain, int64_t n) {
    double *matrix = SCRATCH(double, (n * n));
    const markov_array array = markov_matrix(matrix, MARKOV_FLOAT64, n, n);
    assert_ok(markov_chain_get(chain, "matrix", &array));
    return matrix;
}

void check_all_close(const char *file, int line, const double *actual, const double *expected,
                     int64_t count, double tolerance) {
    for (int64_t i = 0; i < count; ++i)
        if (!is_near(actual[i], expected[i], isinf(expected[i]) ? 0 : tolerance * expected[i]))
            fail_at(file, line, "element %d is %.17g, not %.17g", (int)i, actual[i], expected[i]);
}
