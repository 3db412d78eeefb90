/* Elimination, dense and sparse, against closed forms and a textbook solver. */
#include "support/edges.h"

static const markov_converge_options eliminating = {.struct_size = sizeof eliminating,
                                                    .method = MARKOV_CONVERGE_ELIMINATION};

/** To be given to free(). */
static double *long_run(const markov_chain *chain, int64_t n, const double *start) {
    double *found = ALLOCATE(double, n);
    const markov_array given = markov_vector(start, MARKOV_FLOAT64, n);
    const markov_array result = markov_vector(found, MARKOV_FLOAT64, n);
    SIZED(markov_converge_report, outcome);
    assert_ok(markov_converge(chain, start ? &given : NULL, &eliminating, &result, &outcome, NULL));
    assert_true(outcome.converged);
    assert_int_equal(outcome.method, MARKOV_CONVERGE_ELIMINATION);
    return found;
}

/** Frees the edges, and `weights`, to which the stationary distribution is in proportion. */
static void check_stationary(const target *on, edge_list *edges, bool is_dense, double *weights,
                             double tolerance) {
    long double total = 0;
    for (int64_t i = 0; i < edges->states; ++i)
        total += weights[i];
    for (int64_t i = 0; i < edges->states; ++i)
        weights[i] = (double)(weights[i] / total);
    markov_chain *chain = edge_list_chain(on->engine, edges, is_dense);
    double *found = long_run(chain, edges->states, NULL);
    assert_relatively_near(found, weights, edges->states, tolerance, 1e-290);
    markov_chain_destroy(chain);
    free_edge_list(edges);
    free(found);
    free(weights);
}

typedef struct random_case {
    int64_t states;
    int64_t degree;
    bool is_dense;
} random_case;

/* The sizes lie on both sides of those of the blocks. */
static const random_case random_cases[] = {{2, 3, true},    {25, 60, true},   {26, 60, true},
                                           {50, 99, true},  {193, 300, true}, {194, 50, true},
                                           {419, 99, true}, {300, 2, true},   {30, 1, false},
                                           {60, 1, false},  {401, 1, false},  {333, 6, false}};

static void finds_stationary_distributions(const target *on) {
    rng random = {1};
    for (int64_t k = 0; k < COUNT(random_cases); ++k) {
        const int64_t n = random_cases[k].states;
        describe_case("%d states", (int)n);
        edge_list edges = random_edge_list(&random, n, random_cases[k].degree);
        double *matrix = edge_list_matrix(&edges);
        double *visits = ALLOCATE(double, n);
        memcpy(visits, matrix, (size_t)n * sizeof(double));
        solve_without(matrix, n, 0, true, visits);
        visits[0] = 1;
        check_stationary(on, &edges, random_cases[k].is_dense, visits, 1e-11);
        free(matrix);
    }
}

static void finds_times_and_visits(const target *on) {
    rng random = {2};
    for (int64_t k = 0; k < COUNT(random_cases); ++k) {
        const int64_t n = random_cases[k].states;
        const int64_t end = n / 3;
        describe_case("%d states", (int)n);
        edge_list edges = random_edge_list(&random, n, random_cases[k].degree);
        for (int64_t edge = 0; edge < edges.count; ++edge)
            if (edges.sources[edge] == end)
                edges.targets[edge] = end;
        double *matrix = edge_list_matrix(&edges);
        markov_chain *chain = edge_list_chain(on->engine, &edges, random_cases[k].is_dense);
        double *expected = ALLOCATE(double, n);
        double *found = ALLOCATE(double, (n * n));
        for (int64_t i = 0; i < n; ++i)
            expected[i] = 1;
        solve_without(matrix, n, end, false, expected);
        const markov_array ends = markov_vector(&end, MARKOV_INT64, 1);
        const markov_array times = markov_vector(found, MARKOV_FLOAT64, n);
        assert_ok(markov_hitting(chain, &ends, NULL, &eliminating, NULL, &times, NULL, NULL));
        assert_relatively_near(found, expected, n, 1e-11, 0);

        /* Each row of the fundamental matrix sums to a time. */
        double *identity = ALLOCATE(double, (n * n));
        for (int64_t i = 0; i < n; ++i)
            identity[i * n + i] = 1;
        const markov_array starts = markov_matrix(identity, MARKOV_FLOAT64, n, n);
        const markov_array visits = markov_matrix(found, MARKOV_FLOAT64, n, n);
        assert_ok(markov_visits(chain, &starts, &eliminating, &visits, NULL, NULL));
        for (int64_t i = 0; i < n; ++i) {
            double total = found[i * n + end] = 0;
            for (int64_t j = 0; j < n; ++j)
                total += found[i * n + j];
            assert_near(total, expected[i], 1e-11 * expected[i]);
        }
        solve_without(matrix, n, end, true, &identity[(n - 1) * n]);
        assert_relatively_near(&found[(n - 1) * n], &identity[(n - 1) * n], n, 1e-11, 0);

        markov_chain_destroy(chain);
        free_edge_list(&edges);
        free(matrix);
        free(expected);
        free(found);
        free(identity);
    }
}

/** With edges both ways, a state's probability is in proportion to its weights. */
static void join(edge_list *edges, double *totals, int64_t a, int64_t b, double weight) {
    push_edge(edges, a, b, weight);
    push_edge(edges, b, a, weight);
    totals[a] += weight;
    totals[b] += weight;
}

static void handles_grids_trees_and_hubs(const target *on) {
    enum { GRID, TREE, WHEEL, SHAPES, SIDE = 120, STATES = SIDE * SIDE };
    rng random = {3};
    for (int shape = 0; shape < SHAPES; ++shape) {
        describe_case("shape %d", shape);
        edge_list edges = {.states = STATES};
        double *totals = ALLOCATE(double, STATES);
        for (int64_t i = 1; i < STATES; ++i) {
            const double weight = pow(1e-17, random_uniform(&random));
            if (shape == TREE)
                join(&edges, totals, i, random_below(&random, i), weight);
            else if (shape == WHEEL || i % SIDE != 0)
                join(&edges, totals, i, i - 1, weight);
            if (shape == GRID && i >= SIDE)
                join(&edges, totals, i, i - SIDE, random_uniform(&random));
            for (int64_t hub = 0; hub < 3 && shape == WHEEL && i > 3; ++hub)
                join(&edges, totals, i, hub, random_uniform(&random));
        }
        check_stationary(on, &edges, false, totals, 1e-12);
    }
}

enum { FALLS, RISES, TWO_WELLS, LANDSCAPES };

static int64_t height(int landscape, int64_t state, int64_t n) {
    const int64_t mirrored = n - 1 - state;
    return landscape == RISES || (landscape == TWO_WELLS && state < mirrored) ? state : mirrored;
}

/** Steps of up to `reach` states, with probabilities in proportion to 2^(-bits x height). */
static void check_landscapes(const target *on, int64_t n, int64_t reach, int bits, bool is_dense) {
    for (int landscape = 0; landscape < LANDSCAPES; ++landscape) {
        describe_case("%d states, reach %d, landscape %d", (int)n, (int)reach, landscape);
        edge_list edges = {.states = n};
        double *weights = ALLOCATE(double, n);
        for (int64_t i = 0; i < n; ++i) {
            double staying = 4 * (double)reach;
            for (int64_t j = i < reach ? 0 : i - reach; j <= i + reach && j < n; ++j) {
                const int64_t climb = height(landscape, j, n) - height(landscape, i, n);
                const double weight = climb > 0 ? ldexp(1, -bits * (int)climb) : 1;
                push_edge(&edges, i, j, weight);
                staying -= weight;
            }
            push_edge(&edges, i, i, staying);
            weights[i] = ldexp(1, -bits * (int)height(landscape, i, n));
        }
        check_stationary(on, &edges, is_dense, weights, 1e-11);
    }
}

static void spans_more_than_float64(const target *on) {
    check_landscapes(on, 100000, 1, 3, false);
    check_landscapes(on, 3000, 3, 3, false);
    check_landscapes(on, 400, 1, 8, true);
    check_landscapes(on, 230, 30, 12, true);
    check_landscapes(on, 301, 30, 30, true);
    check_landscapes(on, 30, 2, 200, true);
}

/* Edges of equal weight both ways make a state's share that of its edges. The states of a group are
 * joined to each other, and far more weakly to the others. */
static void joins_dense_groups_very_weakly(const target *on) {
    enum { STATES = 420 };
    rng random = {6};
    for (int64_t run = 1; run <= STATES / 3; run *= STATES / 3) {
        describe_case("groups in runs of %d", (int)run);
        edge_list edges = {.states = STATES};
        double *totals = ALLOCATE(double, STATES);
        for (int64_t a = 0; a < STATES; ++a)
            for (int64_t b = 0; b < a; ++b) {
                const int apart = (int)llabs(a / run % 3 - b / run % 3);
                join(&edges, totals, a, b, ldexp(0.1 + random_uniform(&random), -480 * apart));
            }
        check_stationary(on, &edges, true, totals, 1e-13);
    }
}

static void counts_its_rounding_against_a_chosen_tolerance(const target *on) {
    enum { STATES = 500000 };
    rng random = {7};
    edge_list edges = random_edge_list(&random, STATES, 0);
    markov_chain *ring = edge_list_chain(on->engine, &edges, false);
    double *found = ALLOCATE(double, STATES);
    const markov_array result = markov_vector(found, MARKOV_FLOAT64, STATES);
    static const double tolerances[] = {0, 1e-9, 1e-10};
    for (int64_t k = 0; k < COUNT(tolerances); ++k) {
        markov_converge_options options = eliminating;
        options.tolerance = tolerances[k];
        SIZED(markov_converge_report, outcome);
        assert_ok(markov_converge(ring, NULL, &options, &result, &outcome, NULL));
        assert_true(outcome.error_estimate > 1e-10 && outcome.error_estimate < 1e-9);
        assert_int_equal(outcome.converged, k < 2);
        assert_near(found[0] * STATES, 1, outcome.error_estimate);
    }
    markov_chain_destroy(ring);
    free_edge_list(&edges);
    free(found);
}

/* The walk stays for some 9^1000 steps, and only the last step tells the two ends apart. */
static void leaves_a_deep_well(const target *on) {
    enum { STATES = 2003, MIDDLE = STATES / 2 };
    edge_list edges = {.states = STATES};
    push_edge(&edges, 0, 0, 1);
    push_edge(&edges, STATES - 1, STATES - 1, 1);
    for (int64_t i = 1; i < STATES - 1; ++i) {
        push_edge(&edges, i, i - 1, i > MIDDLE ? 9 : i == 1 ? 1e-17 : 1);
        push_edge(&edges, i, i + 1, i < MIDDLE ? 9 : i == STATES - 2 ? 3e-17 : 1);
    }
    static const double start[STATES] = {[MIDDLE] = 1};
    markov_chain *chain = edge_list_chain(on->engine, &edges, false);
    double *found = long_run(chain, STATES, start);
    assert_near(found[0], 0.25, 1e-12);
    assert_near(found[STATES - 1], 0.75, 1e-12);
    markov_chain_destroy(chain);
    free_edge_list(&edges);
    free(found);
}

/* With its edges taken both ways, this graph would fill any memory. */
static void fills_nothing_without_cycles(const target *on) {
    enum { STATES = 200000, DEGREE = 4 };
    rng random = {4};
    edge_list edges = {.states = STATES};
    double *expected = ALLOCATE(double, STATES);
    double *found = ALLOCATE(double, STATES);
    push_edge(&edges, 0, 0, 1);
    for (int64_t i = 1; i < STATES; ++i)
        for (int k = 0; k < DEGREE; ++k) {
            const int64_t to = random_below(&random, i);
            push_edge(&edges, i, to, 1);
            expected[i] += (1 + expected[to]) / DEGREE;
        }
    markov_chain *chain = edge_list_chain(on->engine, &edges, false);
    const markov_array times = markov_vector(found, MARKOV_FLOAT64, STATES);
    assert_ok(markov_absorption(chain, &eliminating, NULL, &times, NULL, NULL));
    assert_relatively_near(found, expected, STATES, 1e-13, 0);
    markov_chain_destroy(chain);
    free_edge_list(&edges);
    free(expected);
    free(found);
}

static void gives_the_same_bits_on_any_threads(const target *on) {
    enum { STATES = 900 };
    rng random = {5};
    edge_list edges = random_edge_list(&random, STATES, 200);
    double *found[2];
    for (int k = 0; k < 2; ++k) {
        markov_engine *engine = new_engine(on, 1 + 2 * k);
        markov_chain *chain = edge_list_chain(engine, &edges, true);
        found[k] = long_run(chain, STATES, NULL);
        markov_chain_destroy(chain);
        markov_engine_destroy(engine);
    }
    assert_memory_equal(found[0], found[1], STATES * sizeof(double));
    free_edge_list(&edges);
    free(found[0]);
    free(found[1]);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(CPU | FLOAT64_ONLY, finds_stationary_distributions),
        TEST_ON(CPU | FLOAT64_ONLY, finds_times_and_visits),
        TEST_ON(ONCE, handles_grids_trees_and_hubs),
        TEST_ON(ONCE, spans_more_than_float64),
        TEST_ON(ONCE, joins_dense_groups_very_weakly),
        TEST_ON(ONCE, counts_its_rounding_against_a_chosen_tolerance),
        TEST_ON(ONCE, leaves_a_deep_well),
        TEST_ON(ONCE, fills_nothing_without_cycles),
        TEST_ON(ONCE, gives_the_same_bits_on_any_threads),
    };
    return RUN_TESTS(tests);
}
