/* Stepping and ranking sparse chains, with damping and dangling states. */
#include "support/random.h"
#include "support/targets.h"

#define VECTOR(values, type) markov_vector((values), (type), COUNT(values))

typedef struct graph {
    int64_t states;
    int64_t edges;
    int32_t *sources;
    int32_t *targets;
    double *weights;
} graph;

/** Low states have far more edges, in and out, than high ones. Every seventh state dangles. */
static graph skewed_graph(int64_t states, int64_t edges) {
    rng random = {states + edges};
    const graph made = {states, edges, ALLOCATE(int32_t, edges), ALLOCATE(int32_t, edges),
                        ALLOCATE(double, edges)};
    for (int64_t edge = 0; edge < edges; ++edge) {
        const int32_t source = (int32_t)((double)states * pow(random_uniform(&random), 2));
        made.sources[edge] = source % 7 == 6 ? source - 1 : source;
        made.targets[edge] = (int32_t)((double)states * pow(random_uniform(&random), 6));
        made.weights[edge] = random_uniform(&random);
    }
    return made;
}

static void free_graph(graph given) {
    free(given.sources);
    free(given.targets);
    free(given.weights);
}

static markov_chain *chain_of(markov_engine *engine, graph given, markov_chain_options options) {
    const markov_array sources = markov_vector(given.sources, MARKOV_INT32, given.edges);
    const markov_array targets = markov_vector(given.targets, MARKOV_INT32, given.edges);
    const markov_array weights = markov_vector(given.weights, MARKOV_FLOAT64, given.edges);
    options.struct_size = sizeof options;
    markov_chain *chain = NULL;
    assert_ok(markov_chain_from_edges(engine, given.states, &sources, &targets, &weights, &options,
                                      &chain));
    return chain;
}

/** Steps as the header defines them, edge by edge. */
static void step_by_definition(graph given, markov_chain_options options, double *vector,
                               int64_t steps) {
    const int64_t n = given.states;
    const double *restart = options.restart != NULL ? options.restart->data : NULL;
    long double *totals = ALLOCATE(long double, 2 * n);
    long double *next = totals + n;
    for (int64_t edge = 0; edge < given.edges; ++edge) {
        totals[given.sources[edge]] += given.weights[edge];
    }
    for (int64_t step = 0; step < steps; ++step) {
        long double all = 0;
        long double stuck = 0;
        for (int64_t state = 0; state < n; ++state) {
            all += vector[state];
            stuck += totals[state] == 0 ? vector[state] : 0;
        }
        for (int64_t state = 0; state < n; ++state) {
            const long double landing = restart != NULL ? restart[state] : 1.0L / n;
            long double arriving =
                stuck * (options.dangling == MARKOV_DANGLING_UNIFORM ? 1.0L / n : landing);
            if (options.dangling == MARKOV_DANGLING_STAY) {
                arriving = totals[state] == 0 ? vector[state] : 0;
            }
            next[state] = options.damping * arriving + (1 - options.damping) * all * landing;
        }
        for (int64_t edge = 0; edge < given.edges; ++edge) {
            const int64_t from = given.sources[edge];
            next[given.targets[edge]] +=
                options.damping * vector[from] * given.weights[edge] / totals[from];
        }
        for (int64_t state = 0; state < n; ++state) {
            vector[state] = (double)next[state];
        }
    }
    free(totals);
}

static double *random_rows(int64_t rows, int64_t n) {
    rng random = {rows + n};
    double *values = ALLOCATE(double, rows *n);
    for (int64_t row = 0; row < rows; ++row) {
        random_distribution(&random, true, &values[row * n], n);
    }
    return values;
}

static double l1_distance(const double *a, const double *b, int64_t count) {
    double distance = 0;
    for (int64_t i = 0; i < count; ++i) {
        distance += fabs(a[i] - b[i]);
    }
    return distance;
}

static void check_steps(const target *on, graph given, markov_chain_options options, int64_t count,
                        int64_t steps) {
    describe_case("%d states, damping %g, rule %d, %d vectors, %d steps", (int)given.states,
                  options.damping, options.dangling, (int)count, (int)steps);
    const int64_t n = given.states;
    markov_chain *chain = chain_of(on->engine, given, options);
    double *actual = random_rows(count, n);
    double *expected = random_rows(count, n);
    const markov_array array = markov_matrix(actual, MARKOV_FLOAT64, count, n);
    SIZED(markov_report, report);
    assert_ok(markov_step(chain, &array, steps, NULL, &array, &report));
    assert_ran_on(on, &report);
    for (int64_t first = 0; first < count * n; first += n) {
        step_by_definition(given, options, expected + first, steps);
        assert_near(l1_distance(actual + first, expected + first, n), 0,
                    on->precision == MARKOV_PRECISION_FLOAT32 ? 1e-5 : 1e-12);
    }
    markov_chain_destroy(chain);
    free(actual);
    free(expected);
}

static void steps_follow_each_rule(const target *on) {
    const int64_t sizes[] = {1, 7, 33, 1000};
    for (int64_t i = 0; i < COUNT(sizes); ++i) {
        const graph given = skewed_graph(sizes[i], 9 * sizes[i]);
        double *weights = random_rows(2, sizes[i]);
        const markov_array restart = markov_vector(weights, MARKOV_FLOAT64, sizes[i]);
        for (int32_t rule = MARKOV_DANGLING_RESTART; rule <= MARKOV_DANGLING_STAY; ++rule) {
            for (int variant = 0; variant < 4; ++variant) {
                const markov_chain_options options = {.damping = variant % 2 ? 0.85 : 1,
                                                      .restart = variant / 2 ? &restart : NULL,
                                                      .dangling = rule};
                check_steps(on, given, options, 1 + variant, 2 + rule);
            }
        }
        free(weights);
        free_graph(given);
    }
}

static void steps_with_very_skewed_degrees(const target *on) {
    const graph given = skewed_graph(70001, 400000);
    check_steps(on, given, (markov_chain_options){.damping = 0.9}, 2, 3);
    check_steps(on, given, (markov_chain_options){.damping = 1, .dangling = MARKOV_DANGLING_STAY},
                1, 2);
    free_graph(given);
}

static void steps_in_bands(const target *on) {
    const graph given = skewed_graph(30001, 200000);
    const int64_t band_states[] = {20000, 7000, 1};
    for (int64_t i = 0; i < COUNT(band_states); ++i) {
        force_number(on, "band_states", band_states[i]);
        check_steps(on, given, (markov_chain_options){.damping = 0.9}, 2, 3);
    }
    free_graph(given);
}

static void long_runs_keep_their_accuracy(const target *on) {
    const graph given = skewed_graph(40, 90);
    const markov_chain_options undamped = {.damping = 1, .dangling = MARKOV_DANGLING_UNIFORM};
    check_steps(on, given, undamped, 1, 300);
    check_steps(on, given, undamped, 3, 20001);
    check_steps(on, given, (markov_chain_options){.damping = 0.5}, 1, 5000);
    free_graph(given);
}

static void a_cycle_keeps_count_over_a_trillion_steps(const target *on) {
    int32_t sources[] = {0, 1, 2, 3, 4, 5, 6};
    int32_t targets[] = {1, 2, 3, 4, 5, 6, 0};
    double weights[] = {1, 2, 3, 4, 5, 6, 7};
    markov_chain *chain =
        chain_of(on->engine, (graph){7, 7, sources, targets, weights}, (markov_chain_options){0});
    double vector[7] = {5};
    const markov_array array = VECTOR(vector, MARKOV_FLOAT64);
    assert_ok(markov_step(chain, &array, 1000000000000, NULL, &array, NULL));
    assert_all_near(vector, ((double[7]){0, 5}), 7, 0);
    markov_chain_destroy(chain);
}

/** Ranks the states, and returns the L1 distance to where 400 steps by the definition lead. */
static double rank(markov_engine *engine, graph given, double tolerance, double *ranks,
                   markov_converge_report *ending) {
    const markov_chain_options options = {.damping = 0.85};
    markov_chain *chain = chain_of(engine, given, options);
    const markov_array array = markov_vector(ranks, MARKOV_FLOAT64, given.states);
    const markov_converge_options rules = {.struct_size = sizeof rules, .tolerance = tolerance};
    assert_ok(markov_converge(chain, NULL, &rules, &array, ending, NULL));
    markov_chain_destroy(chain);
    double *expected = random_rows(1, given.states);
    step_by_definition(given, options, expected, 400);
    const double error = l1_distance(ranks, expected, given.states);
    free(expected);
    return error;
}

static void pagerank_is_within_its_bound(const target *on) {
    const graph given = skewed_graph(3000, 9000);
    double *ranks = ALLOCATE(double, 2 * given.states);
    double *next = ranks + given.states;
    const double tolerances[] = {1e-3, 1e-10};
    for (int64_t i = 0; i < COUNT(tolerances); ++i) {
        SIZED(markov_converge_report, ending);
        const double error = rank(on->engine, given, tolerances[i], ranks, &ending);
        assert_true(ending.converged && !ending.periodic && ending.steps > 0);
        assert_true(error <= ending.error_estimate && ending.error_estimate <= tolerances[i]);
        memcpy(next, ranks, given.states * sizeof *ranks);
        step_by_definition(given, (markov_chain_options){.damping = 0.85}, next, 1);
        assert_near(ending.residual, l1_distance(ranks, next, given.states), 1e-14);
    }
    free(ranks);
    free_graph(given);
}

static void threads_do_not_change_a_bit(const target *on) {
    const graph given = skewed_graph(70001, 400000);
    double *results[2];
    for (int i = 0; i < 2; ++i) {
        markov_engine *engine = new_engine(on, 1 + 2 * i);
        markov_chain *chain = chain_of(engine, given, (markov_chain_options){.damping = 0.85});
        results[i] = random_rows(1, given.states);
        const markov_array array = markov_vector(results[i], MARKOV_FLOAT64, given.states);
        assert_ok(markov_step(chain, &array, 3, NULL, &array, NULL));
        markov_chain_destroy(chain);
        markov_engine_destroy(engine);
    }
    assert_all_near(results[0], results[1], given.states, 0);
    free(results[0]);
    free(results[1]);
    free_graph(given);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET, steps_follow_each_rule),
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET, steps_with_very_skewed_degrees),
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET, long_runs_keep_their_accuracy),
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET, a_cycle_keeps_count_over_a_trillion_steps),
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET, pagerank_is_within_its_bound),
        TEST_ON(OPENCL, steps_in_bands),
        TEST_ON(ONCE, threads_do_not_change_a_bit),
    };
    return RUN_TESTS(tests);
}
