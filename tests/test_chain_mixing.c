/* markov_mixing_time(), against closed forms and plain stepping. */
#include "support/questions.h"

static double mixing_time(const markov_chain *chain, double threshold) {
    double steps = -1;
    assert_ok(markov_mixing_time(chain, threshold, NULL, &steps, NULL));
    return steps;
}

/* After t steps the distance is (1 - 2 flip)^t / 2. */
static void mixes_two_states(const target *on) {
    const double flips[] = {.1, 1e-3, 1e-9, 1e-17, 1e-100};
    for (int64_t k = 0; k < COUNT(flips); ++k) {
        const double flip = flips[k];
        describe_case("flip %g", flip);
        const double matrix[] = {1 - flip, flip, flip, 1 - flip};
        const double steps = ceil(log(.5) / log1p(-2 * flip));
        assert_near(mixing_time(chain_in_form(on, DENSE, 2, matrix), 0), steps, 1e-13 * steps);
    }
    const double nearly_periodic[] = {1e-9, 1 - 1e-9, 1 - 1e-9, 1e-9};
    assert_near(mixing_time(chain_in_form(on, DENSE, 2, nearly_periodic), 0),
                ceil(log(.5) / log1p(-2e-9)), 0);
}

static void counts_a_distance_that_equals_the_threshold(const target *on) {
    const double matrix[] = {.75, .25, .25, .75};
    for (int steps = 0; steps < 20; ++steps)
        assert_near(mixing_time(chain_in_form(on, DENSE, 2, matrix), ldexp(.5, -steps)), steps, 0);
    assert_near(mixing_time(line_walk(on, 1, .5, .5, false), 0), 0, 0);
    assert_near(mixing_time(line_walk(on, 100, 1, 0, false), 0), 99, 0);
}

static void never_mixes_without_one_limit(const target *on) {
    assert_true(isinf(mixing_time(ehrenfest_urn(on, 6, 1), 0)));
    assert_true(isinf(mixing_time(line_walk(on, 5, .5, .5, true), 0)));
}

/** The lazy walk's distance, from its Fourier series. */
static double ring_distance(int n, double steps) {
    double distance = 0;
    for (int place = 0; place < n; ++place) {
        double excess = 0;
        for (int k = 1; k < n; ++k)
            excess += pow(cos(M_PI * k / n), 2 * steps) * cos(2 * M_PI * k * place / n) / n;
        distance += fabs(excess) / 2;
    }
    return distance;
}

static void mixes_a_ring(const target *on) {
    const int64_t n = 93;
    edge_list edges = {.states = n};
    for (int64_t i = 0; i < n; ++i) {
        push_edge(&edges, i, i, 2);
        push_edge(&edges, i, (i + 1) % n, 1);
        push_edge(&edges, (i + 1) % n, i, 1);
    }
    double steps = 0;
    SIZED(markov_report, report);
    assert_ok(markov_mixing_time(chain_of_edges(on, &edges, NULL), .01, NULL, &steps, &report));
    assert_true(ring_distance((int)n, steps) <= .01 && ring_distance((int)n, steps - 1) > .01);
    assert_ran_on(on, &report);
    assert_int_equal(report.precision, MARKOV_PRECISION_FLOAT64);
}

static double worst_distance(const markov_chain *chain, int64_t n, int64_t steps) {
    double *limit = SCRATCH(double, n);
    double *rows = SCRATCH(double, (n * n));
    for (int64_t i = 0; i < n; ++i)
        rows[i * n + i] = 1;
    const markov_array stationary = markov_vector(limit, MARKOV_FLOAT64, n);
    const markov_array power = markov_matrix(rows, MARKOV_FLOAT64, n, n);
    assert_ok(markov_converge(chain, NULL, NULL, &stationary, NULL, NULL));
    assert_ok(markov_step(chain, &power, steps, NULL, &power, NULL));
    double worst = 0;
    for (int64_t i = 0; i < n; ++i) {
        double distance = 0;
        for (int64_t j = 0; j < n; ++j)
            distance += fabs(rows[i * n + j] - limit[j]) / 2;
        worst = fmax(worst, distance);
    }
    return worst;
}

static void agrees_with_stepping_a_chain_with_jumps(const target *on) {
    const double threshold = .0123;
    rng random = {5};
    for (int trial = 0; trial < 300; ++trial) {
        describe_case("trial %d", trial);
        const int64_t n = 2 + trial % 8;
        const markov_chain *sparse = random_jumping_chain(on, &random, n);
        const markov_chain *dense = chain_in_form(on, DENSE, n, matrix_of(sparse, n));
        const double steps = mixing_time(sparse, threshold);
        assert_true(worst_distance(dense, n, (int64_t)fmin(steps - 1, 1e9)) > threshold);
        assert_true(isinf(steps) || worst_distance(dense, n, (int64_t)steps) <= threshold);
        release_scratch();
    }
}

static void refuses_bad_questions(const target *on) {
    const markov_chain *chain = ehrenfest_urn(on, 3, .5);
    double steps = -1;
    const double thresholds[] = {-1, 1, 1e-20, NAN};
    for (int64_t k = 0; k < COUNT(thresholds); ++k)
        assert_invalid(markov_mixing_time(chain, thresholds[k], NULL, &steps, NULL), "threshold");
    assert_invalid(markov_mixing_time(chain, 0, NULL, NULL, NULL), "steps");
    assert_fails(markov_mixing_time(line_walk(on, 1000000, 1, 0, false), 0, NULL, &steps, NULL),
                 MARKOV_ERROR_OUT_OF_MEMORY, "1000000 x 1000000");
    assert_near(steps, -1, 0);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(REFERENCE | CPU, mixes_two_states),
        TEST_ON(ONCE, counts_a_distance_that_equals_the_threshold),
        TEST_ON(ONCE, never_mixes_without_one_limit),
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET, mixes_a_ring),
        TEST_ON(ONCE, agrees_with_stepping_a_chain_with_jumps),
        TEST_ON(ONCE, refuses_bad_questions),
    };
    return RUN_TESTS(tests);
}
