#include "support/edges.h"

static void *grown(void *values, int64_t count, int64_t room, size_t size) {
    void *larger = allocate_zeroed(room, size);
    if (values != NULL)
        memcpy(larger, values, (size_t)count * size);
    free(values);
    return larger;
}

void push_edge(edge_list *edges, int64_t source, int64_t destination, double weight) {
    if (edges->count == edges->room) {
        edges->room = 2 * edges->room + 16;
        edges->sources = grown(edges->sources, edges->count, edges->room, sizeof(int64_t));
        edges->targets = grown(edges->targets, edges->count, edges->room, sizeof(int64_t));
        edges->weights = grown(edges->weights, edges->count, edges->room, sizeof(double));
    }
    edges->sources[edges->count] = source;
    edges->targets[edges->count] = destination;
    edges->weights[edges->count++] = weight;
}

void free_edge_list(edge_list *edges) {
    free(edges->sources);
    free(edges->targets);
    free(edges->weights);
}

edge_list random_edge_list(rng *random, int64_t states, int64_t degree) {
    edge_list edges = {.states = states};
    for (int64_t from = 0; from < states; ++from) {
        push_edge(&edges, from, (from + 1) % states, 0.5);
        for (int64_t k = 0; k < degree; ++k) {
            const int64_t to = random_below(random, states);
            push_edge(&edges, from, to, random_uniform(random));
        }
    }
    return edges;
}

double *edge_list_matrix(const edge_list *edges) {
    const int64_t n = edges->states;
    double *matrix = ALLOCATE(double, (n * n));
    double *totals = ALLOCATE(double, n);
    for (int64_t k = 0; k < edges->count; ++k)
        totals[edges->sources[k]] += edges->weights[k];
    for (int64_t k = 0; k < edges->count; ++k)
        matrix[edges->sources[k] * n + edges->targets[k]] +=
            edges->weights[k] / totals[edges->sources[k]];
    free(totals);
    return matrix;
}

markov_chain *edge_list_chain(markov_engine *engine, const edge_list *edges, bool is_dense) {
    markov_chain *chain = NULL;
    if (is_dense) {
        double *matrix = edge_list_matrix(edges);
        const markov_array array =
            markov_matrix(matrix, MARKOV_FLOAT64, edges->states, edges->states);
        assert_ok(markov_chain_create(engine, &array, NULL, &chain));
        free(matrix);
        return chain;
    }
    const markov_array sources = markov_vector(edges->sources, MARKOV_INT64, edges->count);
    const markov_array targets = markov_vector(edges->targets, MARKOV_INT64, edges->count);
    const markov_array weights = markov_vector(edges->weights, MARKOV_FLOAT64, edges->count);
    assert_ok(
        markov_chain_from_edges(engine, edges->states, &sources, &targets, &weights, NULL, &chain));
    return chain;
}

void solve_without(const double *matrix, int64_t n, int64_t outside, bool from_left, double *b) {
    long double(*rows)[n + 1] = allocate_zeroed(n, sizeof *rows);
    for (int64_t i = 0; i < n; ++i) {
        rows[i][i] = 1;
        for (int64_t j = 0; j < n && i != outside; ++j)
            rows[i][j] -= j == outside ? 0 : from_left ? matrix[j * n + i] : matrix[i * n + j];
        rows[i][n] = i == outside ? 0 : b[i];
    }
    /* The diagonal dominates, so no rows need change places. */
    for (int64_t k = 0; k < n; ++k)
        for (int64_t i = k + 1; i < n; ++i) {
            const long double factor = rows[i][k] / rows[k][k];
            for (int64_t j = k; j <= n && factor != 0; ++j)
                rows[i][j] -= factor * rows[k][j];
        }
    for (int64_t i = n - 1; i >= 0; --i) {
        for (int64_t j = i + 1; j < n; ++j)
            rows[i][n] -= rows[i][j] * rows[j][n];
        rows[i][n] /= rows[i][i];
        b[i] = (double)rows[i][n];
    }
    free(rows);
}

void assert_relatively_near(const double *actual, const double *expected, int64_t count,
                            double tolerance, double floor) {
    for (int64_t i = 0; i < count; ++i)
        assert_that(is_near(actual[i], expected[i], fmax(tolerance * expected[i], floor)),
                    "value %lld is %.17g, but should be %.17g", (long long)i, actual[i],
                    expected[i]);
}
