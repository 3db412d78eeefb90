/* markov_passage_times(), against closed forms and a textbook solver. */
#include "support/edges.h"
#include "support/replies.h"

enum { MOST_STATES = 450 };

static double found[MOST_STATES * MOST_STATES];

/** Leaves the times in `found`, and destroys the chain. */
static void find_times(markov_chain *chain, int64_t n) {
    const markov_array times = markov_matrix(found, MARKOV_FLOAT64, n, n);
    assert_ok(markov_passage_times(chain, NULL, &times));
    markov_chain_destroy(chain);
}

static markov_chain *dense_chain(const target *on, const double *matrix, int64_t n,
                                 const markov_chain_options *options) {
    const markov_array array = markov_matrix(matrix, MARKOV_FLOAT64, n, n);
    markov_chain *chain = NULL;
    assert_ok(markov_chain_create(on->engine, &array, options, &chain));
    return chain;
}

static void check_column(const double *matrix, int64_t n, int64_t to) {
    double expected[MOST_STATES];
    for (int64_t i = 0; i < n; ++i)
        expected[i] = 1;
    solve_without(matrix, n, to, false, expected);
    for (int64_t i = 0; i < n; ++i)
        assert_near(found[i * n + to], expected[i], 1e-11 * expected[i]);
}

static void agrees_with_a_solve_for_each_column(const target *on) {
    static const int64_t sizes[] = {1, 2, 3, 7, 51, 130, 403};
    rng random = {1};
    for (int64_t k = 0; k < COUNT(sizes); ++k) {
        const int64_t n = sizes[k];
        const bool is_dense = k % 2 == 0;
        describe_case("%d states", (int)n);
        edge_list edges = random_edge_list(&random, n, is_dense ? n : 2);
        double *matrix = edge_list_matrix(&edges);
        find_times(edge_list_chain(on->engine, &edges, is_dense), n);
        for (int64_t to = n - 1; to >= 0; to -= 1 + n * n / 700)
            check_column(matrix, n, to);
        free_edge_list(&edges);
        free(matrix);
    }
}

/* On a ring of n states, the walk takes d (n - d) steps to go a distance d. */
static void goes_round_a_ring(const target *on) {
    const int64_t n = MOST_STATES;
    edge_list edges = {.states = n};
    for (int64_t i = 0; i < n; ++i) {
        push_edge(&edges, i, (i + 1) % n, 1);
        push_edge(&edges, (i + 1) % n, i, 1);
    }
    find_times(edge_list_chain(on->engine, &edges, false), n);
    for (int64_t i = 0; i < n; ++i)
        for (int64_t j = 0; j < n; ++j) {
            const double expected = (double)(llabs(i - j) * (n - llabs(i - j)));
            assert_near(found[i * n + j], expected, 1e-12 * expected);
        }
    free_edge_list(&edges);
}

static void keeps_tiny_rates(const target *on) {
    find_times(dense_chain(on, (double[]){1, 1e-17, 4e-17, 1}, 2, NULL), 2);
    assert_relatively_near(found, (double[]){0, 1e17, 2.5e16, 0}, 4, 1e-15, 0);
}

/* Up .1 and down .9. The longest times overflow, which must not spoil the others. */
static void climbs_against_a_drift(const target *on) {
    enum { N = 400 };
    double up[N] = {10};
    double down[N] = {[N - 1] = 1 / 0.9};
    for (int i = 1; i < N; ++i) {
        up[i] = 10 + 9 * up[i - 1];
        down[N - 1 - i] = (1 + 0.1 * down[N - i]) / 0.9;
    }
    for (int flip = 0; flip <= N - 1; flip += N - 1) {
        edge_list edges = {.states = N};
        for (int i = 0; i < N; ++i) {
            push_edge(&edges, abs(flip - i), abs(flip - (i < N - 1 ? i + 1 : i)), 0.1);
            push_edge(&edges, abs(flip - i), abs(flip - (i > 0 ? i - 1 : i)), 0.9);
        }
        find_times(edge_list_chain(on->engine, &edges, true), N);
        for (int i = 0; i < N; ++i) {
            double expected[N] = {0};
            double row[N];
            for (int j = i + 1; j < N; ++j)
                expected[j] = expected[j - 1] + up[j - 1];
            for (int j = i - 1; j >= 0; --j)
                expected[j] = expected[j + 1] + down[j + 1];
            for (int j = 0; j < N; ++j)
                row[j] = found[abs(flip - i) * N + abs(flip - j)];
            assert_relatively_near(row, expected, N, 1e-11, 0);
        }
        free_edge_list(&edges);
    }
}

/* 0 must pass 1, which forks to the cycle of 2 and 3, by way of 5, or to the absorbing 4. */
static void is_infinite_where_arrival_is_uncertain(const target *on) {
    const double x = INFINITY;
    const double matrix[6][6] = {{.75, .25, 0, 0, 0, 0}, {.5, 0, 0, 0, .25, .25},
                                 {0, 0, 0, 1, 0, 0},     {0, 0, 1, 0, 0, 0},
                                 {0, 0, 0, 0, 1, 0},     {0, 0, .5, 0, 0, .5}};
    const double expected[6][6] = {{0, 4, x, x, x, x}, {x, 0, x, x, x, x}, {x, x, 0, 1, x, x},
                                   {x, x, 1, 0, x, x}, {x, x, x, x, 0, x}, {x, x, 2, 3, x, 0}};
    find_times(dense_chain(on, (const double *)matrix, 6, NULL), 6);
    assert_all_near(found, (const double *)expected, 36, 1e-14);
}

static void passes_every_state_of_a_one_way_path(const target *on) {
    const int64_t n = 150;
    edge_list edges = {.states = n};
    for (int64_t i = 0; i < n; ++i) {
        push_edge(&edges, i, i, 2);
        push_edge(&edges, i, i < n - 1 ? i + 1 : i, 1);
    }
    find_times(edge_list_chain(on->engine, &edges, false), n);
    for (int64_t i = 0; i < n; ++i)
        for (int64_t j = 0; j < n; ++j)
            assert_near(found[i * n + j], j < i ? INFINITY : 3 * (double)(j - i), 1e-11);
    free_edge_list(&edges);
}

/* 0 leads to 1, which dangles, and half of all steps restart at 0. Nothing leads to 2. */
static void counts_a_jump_as_one_step(const target *on) {
    const markov_array sources = markov_vector((int64_t[]){0, 2}, MARKOV_INT64, 2);
    const markov_array targets = markov_vector((int64_t[]){1, 1}, MARKOV_INT64, 2);
    const markov_array restart = markov_vector((double[]){1, 0, 0}, MARKOV_FLOAT64, 3);
    SIZED(markov_chain_options, options);
    options.damping = 0.5;
    options.restart = &restart;
    markov_chain *chain = NULL;
    assert_ok(markov_chain_from_edges(on->engine, 3, &sources, &targets, NULL, &options, &chain));
    find_times(chain, 3);
    const double expected[] = {0, 2, INFINITY, 1, 0, INFINITY, 1.5, 2, 0};
    assert_all_near(found, expected, 9, 1e-14);
}

static void refuses_what_it_cannot_do(const target *on) {
    markov_chain *chain = dense_chain(on, (double[]){0, 1, 1, 0}, 2, NULL);
    const markov_array times = markov_matrix(found, MARKOV_FLOAT64, 2, 2);
    const markov_array too_wide = markov_matrix(found, MARKOV_FLOAT64, 2, 3);
    SIZED(markov_call_options, options);
    options.progress = cancel_at_once;
    assert_invalid(markov_passage_times(NULL, NULL, &times), "chain");
    assert_invalid(markov_passage_times(chain, NULL, NULL), "times");
    assert_invalid(markov_passage_times(chain, NULL, &too_wide), "times");
    assert_fails(markov_passage_times(chain, &options, &times), MARKOV_ERROR_CANCELLED, "cancel");
    markov_chain_destroy(chain);

    rng random = {2};
    edge_list edges = random_edge_list(&random, 1000000, 0);
    chain = edge_list_chain(on->engine, &edges, false);
    assert_fails(markov_passage_times(chain, NULL, &times), MARKOV_ERROR_OUT_OF_MEMORY,
                 "1000000 x 1000000 passage times");
    markov_chain_destroy(chain);
    free_edge_list(&edges);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(CPU | FLOAT64_ONLY, agrees_with_a_solve_for_each_column),
        TEST_ON(REFERENCE | CPU | BEST_INSTRUCTION_SET, goes_round_a_ring),
        TEST_ON(ONCE, keeps_tiny_rates),
        TEST_ON(ONCE, climbs_against_a_drift),
        TEST_ON(ONCE, is_infinite_where_arrival_is_uncertain),
        TEST_ON(ONCE, passes_every_state_of_a_one_way_path),
        TEST_ON(ONCE, counts_a_jump_as_one_step),
        TEST_ON(ONCE, refuses_what_it_cannot_do),
    };
    return RUN_TESTS(tests);
}
