/* markov_converge() on dense and sparse chains whose long-run distributions have closed forms. */
#include "support/flows.h"
#include "support/random.h"
#include "support/replies.h"
#include "support/targets.h"

enum { MOST_STATES = 530 };

/** What an iteration must make of a problem. It must never be converged and wrong. */
typedef enum { CONVERGES, CANNOT_CONVERGE } prospect;

typedef struct problem {
    int64_t n;
    const double *matrix;
    const double *start;
    const double *expected;
    prospect by_iteration;
    bool is_periodic;
} problem;

static double matrix[MOST_STATES * MOST_STATES];
static double expected[MOST_STATES];
static double found[MOST_STATES];
/** The form in which solve() gives the matrix. */
static bool is_sparse;
static const double first_state[MOST_STATES] = {1};

/** Leaves the distribution in `found`. */
static markov_converge_report solve(const target *on, markov_engine *engine, const problem *given,
                                    markov_converge_options options) {
    const markov_array start = markov_vector(given->start, MARKOV_FLOAT64, given->n);
    const markov_array result = markov_vector(found, MARKOV_FLOAT64, given->n);
    markov_chain *chain = chain_of_matrix(engine, given->matrix, given->n, is_sparse, NULL);
    SIZED(markov_converge_report, outcome);
    SIZED(markov_report, report);
    options.struct_size = sizeof options;
    assert_ok(
        markov_converge(chain, given->start ? &start : NULL, &options, &result, &outcome, &report));
    markov_chain_destroy(chain);
    assert_ran_on(on, &report);
    assert_int_equal(report.precision, MARKOV_PRECISION_FLOAT64);
    assert_int_equal(outcome.periodic, given->is_periodic);
    return outcome;
}

static void check_elimination(const target *on, const problem *given) {
    const markov_converge_report outcome =
        solve(on, on->engine, given, (markov_converge_options){0});
    assert_true(outcome.converged);
    assert_int_equal(outcome.method, MARKOV_CONVERGE_ELIMINATION);
    assert_int_equal(outcome.steps, 0);
    assert_near(outcome.residual, 0, 1e-14);
    for (int64_t i = 0; i < given->n; ++i) {
        const double value = given->expected[i];
        assert_near(found[i], value, value == 0 ? 0 : fmax(1e-12 * value, 1e-300));
    }
}

static void check_iteration(const target *on, const problem *given,
                            markov_converge_options options) {
    options.method = MARKOV_CONVERGE_ITERATION;
    const markov_converge_report outcome = solve(on, on->engine, given, options);
    double error = 0;
    double total = 0;
    double expected_total = 0;
    for (int64_t i = 0; i < given->n; ++i) {
        assert_true(found[i] >= 0);
        error += fabs(found[i] - given->expected[i]);
        total += found[i];
        expected_total += given->expected[i];
    }
    assert_int_equal(outcome.method, MARKOV_CONVERGE_ITERATION);
    assert_near(total, expected_total, 1e-12 * expected_total);
    assert_true(outcome.steps <= (options.max_steps > 0 ? options.max_steps : 10000));
    assert_that(error <= (outcome.error_estimate + 1e-14) * total,
                "the error %g passes its estimate %g", error, outcome.error_estimate);
    assert_int_equal(outcome.converged,
                     outcome.error_estimate <= (options.tolerance > 0 ? options.tolerance : 1e-10));
    assert_that(outcome.converged == (given->by_iteration == CONVERGES),
                "converged is %d after %d products, with estimate %g", outcome.converged,
                (int)outcome.steps, outcome.error_estimate);
}

static void check(const target *on, problem given) {
    for (int form = 0; form < 2; ++form) {
        is_sparse = form == 1;
        check_elimination(on, &given);
        check_iteration(on, &given, (markov_converge_options){0});
    }
    is_sparse = false;
}

#define VALUES(...) ((const double[]){__VA_ARGS__})

static void small_chains(const target *on) {
    const double *reducible = VALUES(0, .25, 0, .75, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1);
    const problem problems[] = {
        {1, VALUES(1), first_state, VALUES(1), CONVERGES, false},
        {2, VALUES(0, 1, 1, 0), first_state, VALUES(.5, .5), CONVERGES, true},
        {2, VALUES(1 - 1e-6, 1e-6, 1e-6, 1 - 1e-6), first_state, VALUES(.5, .5), CONVERGES, false},
        {2, VALUES(1, 1e-17, 3e-17, 1), first_state, VALUES(.75, .25), CONVERGES, false},
        {4, reducible, first_state, VALUES(0, .125, .125, .75), CONVERGES, true},
        {4, reducible, VALUES(0, 1, 0, 0), VALUES(0, .5, .5, 0), CONVERGES, true},
        {4, reducible, VALUES(0, 0, 0, 1), VALUES(0, 0, 0, 1), CONVERGES, false},
        {4, reducible, NULL, VALUES(0, .28125, .28125, .4375), CONVERGES, true},
        {4, reducible, VALUES(8, 0, 0, 2), VALUES(0, 1, 1, 8), CONVERGES, true},
        {4, reducible, VALUES(0, 0, 0, 0), VALUES(0, 0, 0, 0), CONVERGES, false},
        {3, VALUES(1, 1e-17, 3e-17, 0, 1, 0, 0, 0, 1), first_state, VALUES(0, .25, .75), CONVERGES,
         false},
        {3, VALUES(0, 1, 0, 0, 0, 1, .5, .5, 0), first_state, VALUES(.2, .4, .4), CONVERGES, false},
        {2, VALUES(1, 1e-17, 0, 1), first_state, VALUES(0, 1), CONVERGES, false},
    };
    for (int64_t i = 0; i < COUNT(problems); ++i) {
        describe_case("problem %d", (int)i);
        check(on, problems[i]);
    }
}

/** A walk on a line that goes up with probability `low` below `turn`, and `high` from there on.
 * Position i is the state (i * stride) mod n. Detailed balance gives `expected`. */
static void make_walk(int64_t n, int64_t stride, int64_t turn, double low, double high) {
    long double weights[MOST_STATES] = {1};
    long double total = 1;
    memset(matrix, 0, n * n * sizeof *matrix);
    for (int64_t i = 0; i < n; ++i) {
        const double up = i < turn ? low : high;
        double *row = &matrix[i * stride % n * n];
        row[(i + 1 < n ? i + 1 : i) * stride % n] += up;
        row[(i > 0 ? i - 1 : i) * stride % n] += 1 - up;
        if (i > 0) {
            weights[i] = weights[i - 1] * (i - 1 < turn ? low : high) / (1 - up);
            total += weights[i];
        }
    }
    for (int64_t i = 0; i < n; ++i) {
        expected[i * stride % n] = fmax((double)(weights[i] / total), 5e-324);
    }
}

static void strong_drift_in_both_orders(const target *on) {
    make_walk(400, 1, 0, 0, .1);
    assert_all_near(expected, VALUES(8. / 9, 8. / 81), 2, 1e-15);
    check(on, (problem){400, matrix, NULL, expected, CONVERGES, false});
    make_walk(400, 1, 0, 0, .9);
    assert_all_near(&expected[398], VALUES(8. / 81, 8. / 9), 2, 1e-15);
    check(on, (problem){400, matrix, first_state, expected, CONVERGES, false});
}

static void two_wells_with_a_barrier_beyond_float64(const target *on) {
    static const int64_t strides[] = {1, 7, 101, 199};
    for (int64_t i = 0; i < COUNT(strides); ++i) {
        describe_case("stride %d", (int)strides[i]);
        make_walk(200, strides[i], 100, 0x1p-14, 1 - 0x1p-14);
        check(on, (problem){200, matrix, first_state, expected, CANNOT_CONVERGE, false});
    }
}

static void gamblers_ruin(const target *on) {
    enum { N = 150, START = 5 };
    double start[N] = {[START] = 1};
    make_walk(N, 1, 0, 0, .6);
    memset(matrix, 0, N * sizeof *matrix);
    memset(&matrix[(N - 1) * N], 0, N * sizeof *matrix);
    matrix[0] = matrix[N * N - 1] = 1;
    memset(expected, 0, sizeof expected);
    expected[N - 1] = (1 - pow(.4 / .6, START)) / (1 - pow(.4 / .6, N - 1));
    expected[0] = 1 - expected[N - 1];
    check(on, (problem){N, matrix, start, expected, CONVERGES, false});
}

/** Flows that balance at every state have a long run in proportion to the states' totals. These
 * are cycles of three, so the chain is not reversible. `coupling` scales those between halves. */
static void make_balanced(int64_t n, double coupling) {
    rng random = {n};
    memset(matrix, 0, n * n * sizeof *matrix);
    for (int64_t a = 0; a < n; ++a) {
        for (int64_t b = 0; b < n; ++b) {
            const int64_t c = random_below(&random, n);
            const int upper = (2 * a >= n) + (2 * b >= n) + (2 * c >= n);
            const double flow = random_uniform(&random) * (upper == 0   ? 1
                                                           : upper == 3 ? 3
                                                                        : coupling);
            matrix[a * n + b] += flow;
            matrix[b * n + c] += flow;
            matrix[c * n + a] += flow;
        }
    }
    double total = 0;
    for (int64_t from = 0; from < n; ++from) {
        expected[from] = 0;
        for (int64_t to = 0; to < n; ++to) {
            expected[from] += matrix[from * n + to];
        }
        for (int64_t to = 0; to < n; ++to) {
            matrix[from * n + to] /= expected[from];
        }
        total += expected[from];
    }
    for (int64_t state = 0; state < n; ++state) {
        expected[state] /= total;
    }
}

static void dense_chains_at_awkward_sizes(const target *on) {
    static const int64_t sizes[] = {2, 3, 7, 17, 33, 64, 65, 66, 93, 130, 257};
    for (int64_t i = 0; i < COUNT(sizes); ++i) {
        describe_case("%d states", (int)sizes[i]);
        make_balanced(sizes[i], .5);
        check(on, (problem){sizes[i], matrix, first_state, expected, CONVERGES, false});
    }
}

static void weakly_coupled_blocks(const target *on) {
    static const double couplings[] = {1e-3, 1e-6, 1e-9, 1e-12, 1e-15, 1e-30};
    for (int64_t i = 0; i < COUNT(couplings); ++i) {
        describe_case("coupling %g", couplings[i]);
        make_balanced(93, couplings[i]);
        const problem blocks = {93, matrix, NULL, expected, CONVERGES, false};
        check(on, blocks);
        check_iteration(on, &blocks,
                        (markov_converge_options){.tolerance = 1e-4, .max_steps = 500});
    }
}

static void a_long_cycle(const target *on) {
    enum { N = 257 };
    memset(matrix, 0, sizeof *matrix * N * N);
    for (int64_t i = 0; i < N; ++i) {
        matrix[i * N + (i + 1) % N] = 1;
        expected[i] = 1. / N;
    }
    check(on, (problem){N, matrix, first_state, expected, CONVERGES, true});
}

static void too_few_products_is_a_report(const target *on) {
    make_walk(33, 1, 0, 0, .6);
    const problem walk = {33, matrix, first_state, expected, CANNOT_CONVERGE, false};
    for (int64_t most = 1; most < 12; ++most) {
        check_iteration(on, &walk, (markov_converge_options){.max_steps = most});
    }
}

static void threads_do_not_change_a_bit(const target *on) {
    enum { N = 530 };
    make_balanced(N, .01);
    const problem dense = {N, matrix, first_state, expected, CONVERGES, false};
    markov_engine *one = new_engine(on, 1);
    markov_engine *three = new_engine(on, 3);
    for (int run = 0; run < 4; ++run) {
        const int32_t method = run % 2 ? MARKOV_CONVERGE_ITERATION : MARKOV_CONVERGE_ELIMINATION;
        is_sparse = run < 2;
        double alone[N];
        solve(on, one, &dense, (markov_converge_options){.method = method});
        memcpy(alone, found, sizeof alone);
        solve(on, three, &dense, (markov_converge_options){.method = method});
        assert_memory_equal(found, alone, sizeof alone);
        assert_all_near(found, expected, N, 1e-12);
    }
    markov_engine_destroy(one);
    markov_engine_destroy(three);
}

static void a_refused_call_leaves_the_result(const target *on) {
    const markov_array array = markov_matrix(VALUES(0, 1, 1, 0), MARKOV_FLOAT64, 2, 2);
    markov_chain *chain = NULL;
    assert_ok(markov_chain_create(on->engine, &array, NULL, &chain));
    double out[] = {7, 7, 7};
    const markov_array result = markov_vector(out, MARKOV_FLOAT64, 2);
    const markov_array three = markov_vector(out, MARKOV_FLOAT64, 3);
    const markov_array negative = markov_vector(VALUES(1.5, -.5), MARKOV_FLOAT64, 2);
    assert_invalid(markov_converge(chain, &negative, NULL, &result, NULL, NULL),
                   "start[1] is -0.5");
    assert_invalid(markov_converge(chain, &three, NULL, &result, NULL, NULL), "start has shape 3");
    assert_invalid(markov_converge(chain, &array, NULL, &result, NULL, NULL), "start", "2 x 2");
    assert_invalid(markov_converge(chain, NULL, NULL, &three, NULL, NULL),
                   "distribution has shape 3");
    assert_invalid(markov_converge(chain, NULL, NULL, NULL, NULL, NULL), "distribution is NULL");
    assert_invalid(markov_converge(NULL, NULL, NULL, &result, NULL, NULL), "chain is NULL");
    const uint64_t size = sizeof(markov_converge_options);
    const markov_converge_options bad[] = {{size, .tolerance = -1},
                                           {size, .tolerance = NAN},
                                           {size, .max_steps = -1},
                                           {size, .method = 3}};
    static const char *const messages[] = {"tolerance is -1", "tolerance is NaN", "max_steps is -1",
                                           "method is 3"};
    for (int64_t i = 0; i < COUNT(bad); ++i) {
        assert_invalid(markov_converge(chain, NULL, &bad[i], &result, NULL, NULL), messages[i]);
    }
    const markov_converge_options cancelling = {size, .progress = cancel_at_once};
    assert_fails(markov_converge(chain, NULL, &cancelling, &result, NULL, NULL),
                 MARKOV_ERROR_CANCELLED);
    assert_all_near(out, VALUES(7, 7, 7), 3, 0);
    markov_chain_destroy(chain);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, small_chains),
        TEST_ON(EVERY_TARGET, strong_drift_in_both_orders),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, two_wells_with_a_barrier_beyond_float64),
        TEST_ON(EVERY_TARGET, gamblers_ruin),
        TEST_ON(EVERY_TARGET, dense_chains_at_awkward_sizes),
        TEST_ON(EVERY_TARGET, weakly_coupled_blocks),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, a_long_cycle),
        TEST_ON(EVERY_TARGET, too_few_products_is_a_report),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, threads_do_not_change_a_bit),
        TEST_ON(EVERY_TARGET, a_refused_call_leaves_the_result),
    };
    return RUN_TESTS(tests);
}
