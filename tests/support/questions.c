#include "support/questions.h"

markov_chain *chain_in_form(const target *on, int form, int64_t n, const double *matrix) {
    if (form == SPARSE) {
        edge_list edges = room_for_edges(n * n);
        for (int64_t place = 0; place < n * n; ++place)
            add_edge(&edges, place / n, place % n, matrix[place]);
        return chain_of_edges(on, n, &edges, NULL);
    }
    const markov_array array = markov_matrix(matrix, MARKOV_FLOAT64, n, n);
    markov_chain *chain = NULL;
    assert_ok(markov_chain_create(on->engine, &array, NULL, &chain));
    return scratch_chain(chain);
}

edge_list room_for_edges(int64_t most) {
    return (edge_list){0, SCRATCH(int32_t, most), SCRATCH(int32_t, most), SCRATCH(double, most)};
}

void add_edge(edge_list *edges, int64_t source, int64_t to, double weight) {
    if (weight == 0)
        return;
    edges->sources[edges->count] = (int32_t)source;
    edges->targets[edges->count] = (int32_t)to;
    edges->weights[edges->count++] = weight;
}

markov_chain *chain_of_edges(const target *on, int64_t n, const edge_list *edges,
                             const markov_chain_options *options) {
    const markov_array sources = markov_vector(edges->sources, MARKOV_INT32, edges->count);
    const markov_array targets = markov_vector(edges->targets, MARKOV_INT32, edges->count);
    const markov_array weights = markov_vector(edges->weights, MARKOV_FLOAT64, edges->count);
    markov_chain *chain = NULL;
    assert_ok(
        markov_chain_from_edges(on->engine, n, &sources, &targets, &weights, options, &chain));
    return scratch_chain(chain);
}

markov_chain *line_walk(const target *on, int64_t n, double up, double down, bool absorbs) {
    edge_list edges = room_for_edges(3 * n);
    for (int64_t i = 0; i < n; ++i) {
        const bool stops = absorbs && (i == 0 || i == n - 1);
        add_edge(&edges, i, stops || i == n - 1 ? i : i + 1, up);
        add_edge(&edges, i, stops || i == 0 ? i : i - 1, down);
        add_edge(&edges, i, i, 1 - (up + down));
    }
    return chain_of_edges(on, n, &edges, NULL);
}

markov_chain *ehrenfest_urn(const target *on, int64_t balls, double moving) {
    edge_list edges = room_for_edges(3 * (balls + 1));
    for (int64_t i = 0; i <= balls; ++i) {
        add_edge(&edges, i, i + 1, moving * (double)(balls - i));
        add_edge(&edges, i, i - 1, moving * (double)i);
        add_edge(&edges, i, i, (1 - moving) * (double)balls);
    }
    return chain_of_edges(on, balls + 1, &edges, NULL);
}

markov_chain *random_jumping_chain(const target *on, rng *random, int64_t n) {
    const int64_t count = 1 + random_below(random, 2 * n);
    edge_list edges = room_for_edges(count);
    while (edges.count < count) {
        const int64_t source = random_below(random, n);
        const int64_t to = random_below(random, n);
        add_edge(&edges, source, to, 0.1 + random_uniform(random));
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
    return chain_of_edges(on, n, &edges, &options);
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

int32_t cancel_at_zero(void *countdown, const markov_progress *progress) {
    (void)progress;
    return --*(int *)countdown <= 0;
}
