/* markov_eigenvalues(), against closed forms. */
#include "support/questions.h"

typedef struct found_spectrum {
    double *values;
    markov_spectrum_report whole;
} found_spectrum;

static found_spectrum spectrum_within(const markov_chain *chain, int64_t count, int64_t max_steps) {
    found_spectrum found = {SCRATCH(double, 2 * count),
                            {.struct_size = sizeof(markov_spectrum_report)}};
    const markov_array values = markov_matrix(found.values, MARKOV_FLOAT64, count, 2);
    const markov_spectrum_options options = {.struct_size = sizeof options, .max_steps = max_steps};
    assert_ok(markov_eigenvalues(chain, count, &options, &values, &found.whole, NULL));
    return found;
}

static found_spectrum spectrum_of(const markov_chain *chain, int64_t count) {
    const found_spectrum found = spectrum_within(chain, count, 0);
    assert_true(found.whole.converged);
    return found;
}

static void assert_real_values(found_spectrum found, const double *expected, int64_t count,
                               double tolerance) {
    for (int64_t k = 0; k < count; ++k) {
        assert_near(found.values[2 * k], expected[k], tolerance);
        assert_near(found.values[2 * k + 1], 0, tolerance);
    }
}

static void solves_small_chains(const target *on) {
    const double land_of_oz[] = {.5, .25, .25, .5, 0, .5, .25, .25, .5};
    const double regular[] = {0, 1, 0, 0, 0, 1, .5, .5, 0};
    const double reducible[] = {0, .25, 0, .75, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1};
    const double one = 1;
    for (int form = 0; form < FORMS; ++form) {
        found_spectrum found = spectrum_of(chain_in_form(on, form, 3, land_of_oz), 3);
        assert_real_values(found, (const double[]){1, .25, -.25}, 3, 1e-15);
        assert_near(found.whole.relaxation_time, 4.0 / 3, 1e-15);
        const double turning[] = {1, 0, -.5, .5, -.5, -.5};
        assert_all_near(spectrum_of(chain_in_form(on, form, 3, regular), 3).values, turning, 6,
                        1e-14);
        found = spectrum_of(chain_in_form(on, form, 4, reducible), 4);
        assert_real_values(found, (const double[]){1, 1, -1, 0}, 4, 0);
        assert_true(found.whole.gap == 0 && isinf(found.whole.relaxation_time));
        assert_near(spectrum_of(chain_in_form(on, form, 1, &one), 1).whole.gap, 1, 0);
    }
    assert_real_values(spectrum_of(ehrenfest_urn(on, 4, 1), 5), (const double[]){1, -1, .5, -.5, 0},
                       5, 1e-14);
}

static void keeps_tiny_gaps(const target *on) {
    const double rates[] = {1e-9, 1e-12, 1e-17, 1e-200};
    for (int64_t k = 0; k < COUNT(rates); ++k) {
        const double e = rates[k];
        describe_case("rate %g", e);
        const double flip[] = {1 - e, e, 3 * e, 1 - 3 * e};
        assert_near(spectrum_of(chain_in_form(on, DENSE, 2, flip), 1).whole.gap, 4 * e, 1e-14 * e);
        const double h = .5 - e;
        const double blocks[] = {h, .5, e, 0, .5, h, 0, e, e, 0, h, .5, 0, e, .5, h};
        assert_near(spectrum_of(chain_in_form(on, DENSE, 4, blocks), 1).whole.gap, 2 * e,
                    1e-13 * e);
        const double leaking[] = {h, .5, e, .5, h, e, 0, 0, 1};
        assert_near(spectrum_of(chain_in_form(on, DENSE, 3, leaking), 1).whole.gap, e, 1e-13 * e);
    }
}

static void check_drift(const target *on, int64_t n) {
    double expected[5] = {1};
    for (int k = 1; k < 5; ++k)
        expected[k] = .5 + .3 * cos(k * M_PI / (double)n);
    assert_real_values(spectrum_of(line_walk(on, n, .05, .45, false), 5), expected, 5, 1e-13);
    const double absorbed[] = {1, 1, .5 + .3 * cos(M_PI / (double)(n - 1))};
    assert_real_values(spectrum_of(line_walk(on, n, .45, .05, true), 3), absorbed, 3, 1e-13);
}

static void is_not_misled_by_drift(const target *on) {
    check_drift(on, 400);
    check_drift(on, 100000);
}

/* A step moves along a line or turns a cycle of 3, so an eigenvalue is the mean of one of each. */
static void is_not_misled_by_drift_without_reversibility(const target *on) {
    const int64_t n = 60;
    edge_list edges = {.states = 3 * n};
    for (int64_t i = 0; i < 3 * n; ++i) {
        push_edge(&edges, i, i + 3 < 3 * n ? i + 3 : i, .1);
        push_edge(&edges, i, i >= 3 ? i - 3 : i, .9);
        push_edge(&edges, i, i - i % 3 + (i + 1) % 3, 1);
    }
    const double expected[] = {1, .5 + .3 * cos(M_PI / (double)n),
                               .5 + .3 * cos(2 * M_PI / (double)n)};
    assert_real_values(spectrum_of(chain_of_edges(on, &edges, NULL), 3), expected, 3, 1e-12);
}

static void solves_a_large_urn(const target *on) {
    const double expected[] = {1, -1, .9999, -.9999, .9998};
    assert_real_values(spectrum_of(ehrenfest_urn(on, 20000, 1), 5), expected, 5, 1e-13);
}

static void admits_a_gap_that_is_lost_in_rounding(const target *on) {
    const double nearly_periodic[] = {1e-17, 1, 1, 1e-17};
    const markov_spectrum_report found =
        spectrum_within(chain_in_form(on, DENSE, 2, nearly_periodic), 1, 0).whole;
    assert_true(!found.converged || is_near(found.gap, 2e-17, 1e-20));
}

/* A winning streak forgets its start in n steps, so all but one of its eigenvalues are 0. */
static void admits_what_rounding_has_moved(const target *on) {
    const int64_t sizes[] = {60, 1500};
    for (int64_t k = 0; k < COUNT(sizes); ++k) {
        const int64_t n = sizes[k];
        edge_list edges = {.states = n};
        for (int64_t i = 0; i < n; ++i) {
            push_edge(&edges, i, 0, 1);
            push_edge(&edges, i, i + 1 < n ? i + 1 : i, 1);
        }
        const found_spectrum found = spectrum_within(chain_of_edges(on, &edges, NULL), 2, 600);
        assert_true(!found.whole.converged || found.whole.gap > 1 - 1e-7);
    }
}

static void knows_the_roots_of_a_long_cycle(const target *on) {
    const int64_t n = 100000;
    edge_list edges = {.states = n};
    for (int64_t i = 0; i < n; ++i)
        push_edge(&edges, i, (i + 1) % n, 1);
    const double angle = 2 * M_PI / (double)n;
    const double expected[] = {1, 0, cos(angle), sin(angle), cos(angle), -sin(angle)};
    assert_all_near(spectrum_of(chain_of_edges(on, &edges, NULL), 3).values, expected, 6, 1e-15);
}

/** Flips one random bit of 12, with probability `moving`. */
static markov_chain *cube_walk(const target *on, double moving, double damping) {
    edge_list edges = {.states = 1 << 12};
    for (int64_t i = 0; i < 1 << 12; ++i) {
        push_edge(&edges, i, i, 12 * (1 - moving));
        for (int bit = 0; bit < 12; ++bit)
            push_edge(&edges, i, i ^ (1 << bit), moving);
    }
    const markov_chain_options options = {.struct_size = sizeof options, .damping = damping};
    return chain_of_edges(on, &edges, &options);
}

static void finds_every_copy_of_a_repeated_eigenvalue(const target *on) {
    const double dampings[] = {1, .85};
    for (int64_t k = 0; k < COUNT(dampings); ++k) {
        double expected[14] = {1};
        for (int place = 1; place < 14; ++place)
            expected[place] = dampings[k] * (1 - (place <= 12 ? 1.0 : 2.0) / 12);
        const found_spectrum found = spectrum_of(cube_walk(on, .5, dampings[k]), 14);
        assert_real_values(found, expected, 14, 1e-10);
        assert_true(found.whole.steps > 0);
    }
    const double periodic[] = {1, -1, 5.0 / 6, 5.0 / 6, 5.0 / 6};
    assert_real_values(spectrum_of(cube_walk(on, 1, 1), 5), periodic, 5, 1e-10);
}

/** A walk on a torus of `side` x `side`, which stays with probability 1/2. */
static markov_chain *torus_walk(const target *on, int64_t side, double right, double left) {
    edge_list edges = {.states = side * side};
    for (int64_t i = 0; i < side * side; ++i) {
        const int64_t row = i - i % side;
        push_edge(&edges, i, i, .5);
        push_edge(&edges, i, row + (i + 1) % side, right);
        push_edge(&edges, i, row + (i + side - 1) % side, left);
        push_edge(&edges, i, (i + side) % (side * side), (.5 - right - left) / 2);
        push_edge(&edges, i, (i + side * side - side) % (side * side), (.5 - right - left) / 2);
    }
    return chain_of_edges(on, &edges, NULL);
}

static void iterates_for_complex_eigenvalues(const target *on) {
    const int64_t side = 36;
    const double angle = 2 * M_PI / (double)side;
    const double real = 1 - .2 * (1 - cos(angle));
    const double across = 1 - .3 * (1 - cos(angle));
    const double expected[] = {1, 0,      real, .1 * sin(angle), real, -.1 * sin(angle), across,
                               0, across, 0};
    const found_spectrum found = spectrum_of(torus_walk(on, side, .15, .05), 5);
    assert_all_near(found.values, expected, 10, 1e-10);
    assert_near(found.whole.gap, 1 - hypot(expected[2], expected[3]), 1e-10);
    assert_true(found.whole.steps > 0);
}

static void reports_an_iteration_cut_short(const target *on) {
    const int64_t limits[] = {1, 50};
    for (int64_t k = 0; k < COUNT(limits); ++k) {
        const found_spectrum found = spectrum_within(torus_walk(on, 60, .15, .05), 3, limits[k]);
        assert_true(!found.whole.converged && found.whole.steps == limits[k]);
    }
}

/* The sums of the eigenvalues' powers are the traces of the matrix's. */
static void has_the_traces_of_a_chain_with_jumps(const target *on) {
    rng random = {4};
    for (int trial = 0; trial < 1500; ++trial) {
        describe_case("trial %d", trial);
        const int64_t n = 1 + trial % 9;
        const markov_chain *chain = random_jumping_chain(on, &random, n);
        const double *p = matrix_of(chain, n);
        const double *values = spectrum_within(chain, n, 0).values;
        double misses[3] = {0};
        for (int64_t i = 0; i < n; ++i) {
            const double x = values[2 * i];
            const double y = values[2 * i + 1];
            assert_true(i == 0 ||
                        hypot(x, y) <= hypot(values[2 * i - 2], values[2 * i - 1]) + 1e-9);
            misses[0] += p[i * n + i] - x;
            misses[1] -= x * x - y * y;
            misses[2] -= x * (x * x - 3 * y * y);
            for (int64_t j = 0; j < n; ++j) {
                misses[1] += p[i * n + j] * p[j * n + i];
                for (int64_t k = 0; k < n; ++k)
                    misses[2] += p[i * n + j] * p[j * n + k] * p[k * n + i];
            }
        }
        assert_near(fabs(misses[0]) + fabs(misses[1]) + fabs(misses[2]), 0, 1e-12);
        release_scratch();
    }
}

static void refuses_bad_questions(const target *on) {
    const markov_chain *chain = ehrenfest_urn(on, 2, 1);
    double values[4];
    const markov_array two = markov_matrix(values, MARKOV_FLOAT64, 2, 2);
    const markov_spectrum_options options = {.struct_size = sizeof options, .tolerance = -1};
    assert_invalid(markov_eigenvalues(chain, 0, NULL, NULL, NULL, NULL), "count is 0");
    assert_invalid(markov_eigenvalues(chain, 4, NULL, NULL, NULL, NULL), "count is 4", "3 states");
    assert_invalid(markov_eigenvalues(chain, 3, NULL, &two, NULL, NULL), "eigenvalues", "3 x 2");
    assert_invalid(markov_eigenvalues(chain, 2, &options, &two, NULL, NULL), "options.tolerance");
    int countdown = 2;
    const markov_spectrum_options cancelling = {
        .struct_size = sizeof cancelling, .progress = cancel_at_zero, .user_data = &countdown};
    assert_fails(
        markov_eigenvalues(torus_walk(on, 300, .15, .05), 2, &cancelling, &two, NULL, NULL),
        MARKOV_ERROR_CANCELLED);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, solves_small_chains),
        TEST_ON(ONCE, keeps_tiny_gaps),
        TEST_ON(ONCE, is_not_misled_by_drift),
        TEST_ON(ONCE, is_not_misled_by_drift_without_reversibility),
        TEST_ON(ONCE, solves_a_large_urn),
        TEST_ON(ONCE, admits_a_gap_that_is_lost_in_rounding),
        TEST_ON(ONCE, admits_what_rounding_has_moved),
        TEST_ON(ONCE, knows_the_roots_of_a_long_cycle),
        TEST_ON(ONCE, finds_every_copy_of_a_repeated_eigenvalue),
        TEST_ON(ONCE, iterates_for_complex_eigenvalues),
        TEST_ON(ONCE, reports_an_iteration_cut_short),
        TEST_ON(ONCE, has_the_traces_of_a_chain_with_jumps),
        TEST_ON(ONCE, refuses_bad_questions),
    };
    return RUN_TESTS(tests);
}
