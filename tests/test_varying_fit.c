/* Fitting and sampling transitions that vary in time. */
#include "support/varying.h"

static varying logit_problem(uint64_t seed) {
    static const int64_t lengths[] = {150, 250};
    return random_varying(
        (varying_recipe){.states = 3, .covariates = 2, .spacing = 3, .seed = seed}, lengths,
        COUNT(lengths));
}

static varying search(const target *on, const varying *given, markov_fit_report *report) {
    const markov_observations input = varying_observations(given);
    const markov_fit_options options = FIT_OPTIONS(.transition_matrices = given->matrices);
    markov_model *model = NULL;
    assert_ok(markov_fit(on->engine, &input, given->states, &options, &model, report, NULL));
    return read_varying(scratch_model(model), given);
}

/** The largest difference between two models' transitions, over the rows of one long sequence. */
static double largest_gap(const varying *a, const varying *b, int64_t rows) {
    double gap = 0;
    for (int64_t row = 1; row < rows; ++row) {
        for (int64_t pair = 0; pair < a->states * a->states; ++pair) {
            gap = fmax(gap, fabs(varying_transition(a, row, pair / a->states, pair % a->states) -
                                 varying_transition(b, row, pair / a->states, pair % a->states)));
        }
    }
    return gap;
}

static void both_kinds_are_recovered_from_their_samples(const target *on) {
    for (int chooses = 0; chooses < 2; ++chooses) {
        const varying truth = random_varying((varying_recipe){.states = 3,
                                                              .matrices = chooses ? 2 : 0,
                                                              .covariates = chooses ? 0 : 1,
                                                              .spacing = 4,
                                                              .seed = 5},
                                             LENGTHS(40000));
        SIZED(markov_sample_options, options);
        options.covariates = varying_observations(&truth).covariates;
        const markov_array values = markov_vector(truth.values, MARKOV_FLOAT64, truth.rows);
        assert_ok(markov_sample(varying_model(on->engine, &truth), &options, &values, NULL));
        SIZED(markov_fit_report, report);
        const varying found = search(on, &truth, &report);
        assert_true(report.converged && report.log_likelihood > varying_score(on->engine, &truth));
        assert_int_equal(report.free_parameters, 2 + 2 * 6 + 3 + 3);
        assert_all_near(found.means, truth.means, 3, 0.05);
        assert_near(largest_gap(&found, &truth, 50), 0, 0.04);
    }
}

/** Steep slopes, rare outliers and a start far from the optimum are where Newton's step overshoots.
 */
static void no_round_lowers_the_likelihood(const target *on) {
    for (uint64_t seed = 0; seed < 12; ++seed) {
        describe_case("seed %d", (int)seed);
        varying given = logit_problem(seed);
        given.inputs[20] *= seed % 2 ? 100 : 1;
        for (int64_t entry = 0; entry < 18; ++entry) {
            given.slopes[entry] *= seed % 3 == 0 ? -20 : seed % 3 == 1 ? 0 : -1;
        }
        const double first = varying_score(on->engine, &given);
        double before = first;
        for (int round = 0; round < 20; ++round) {
            SIZED(markov_fit_report, report);
            given = fit_varying(on->engine, &given, FIT_OPTIONS(.max_rounds = 1), &report);
            assert_true(report.log_likelihood >= before - 1e-9);
            before = report.log_likelihood;
        }
        assert_true(before > first + 10);
        release_scratch();
    }
}

static void a_fit_ends_where_the_gradient_is_zero(const target *on) {
    const varying start = logit_problem(1);
    SIZED(markov_fit_report, report);
    const varying found = fit_varying(on->engine, &start, FIT_OPTIONS(.tolerance = 1e-11), &report);
    assert_true(report.converged);
    for (int64_t entry = 0; entry < 18; ++entry) {
        if (entry % 9 % 4 == 0) {
            continue;
        }
        found.slopes[entry] += 1e-4;
        const double above = varying_score(reference_engine(), &found);
        found.slopes[entry] -= 2e-4;
        assert_near((above - varying_score(reference_engine(), &found)) / 2e-4, 0, 1e-3);
        found.slopes[entry] += 1e-4;
    }
}

static void units_and_offsets_do_not_matter(const target *on) {
    const varying plain = logit_problem(2);
    const varying moved = logit_problem(2);
    for (int64_t row = 0; row < plain.rows; ++row) {
        moved.inputs[2 * row] += 1e9;
        plain.inputs[2 * row] = moved.inputs[2 * row] - 1e9;
        moved.inputs[2 * row + 1] *= -1e-200;
    }
    SIZED(markov_fit_report, plain_report);
    SIZED(markov_fit_report, moved_report);
    const varying a = search(on, &plain, &plain_report);
    const varying b = search(on, &moved, &moved_report);
    assert_near(moved_report.log_likelihood, plain_report.log_likelihood, 1e-5);
    assert_near(largest_gap(&a, &b, 150), 0, 1e-3);
}

static void a_constant_covariate_gives_baum_welch(const target *on) {
    varying given = logit_problem(3);
    memset(given.slopes, 0, 18 * sizeof(double));
    for (int64_t entry = 0; entry < 2 * given.rows; ++entry) {
        given.inputs[entry] = 7;
    }
    const problem fixed = {.model = {GAUSSIAN_DIAG, 3, 1, given.initial, given.transitions,
                                     given.means, REALS(1, 1, 1)},
                           .values = given.values,
                           .rows = given.rows,
                           .lengths = given.lengths,
                           .sequences = given.sequences};
    const markov_fit_options options = FIT_OPTIONS(.fixed = "covariances", .max_rounds = 3);
    const varying found = fit_varying(on->engine, &given, options, NULL);
    assert_all_near(found.transitions, fit_onwards(on->engine, &fixed, options).model.transitions,
                    9, 1e-9);
    assert_all_near(found.slopes, given.slopes, 18, 0);
}

static void fixed_parameters_stay(const target *on) {
    const varying given = logit_problem(4);
    SIZED(markov_fit_report, report);
    varying found = fit_varying(on->engine, &given, FIT_OPTIONS(.fixed = "transitions"), &report);
    assert_near(largest_gap(&found, &given, 150), 0, 0);
    assert_int_equal(report.free_parameters, 2 + 6);
    const double held = report.log_likelihood;
    found = fit_varying(on->engine, &given, FIT_OPTIONS(.fixed = "transition_slopes"), &report);
    assert_all_near(found.slopes, given.slopes, 18, 0);
    assert_int_equal(report.free_parameters, 2 + 6 + 6);
    assert_true(report.log_likelihood > held);
}

/** With so little memory, the patterns of a full covariance are tabulated on the host. */
static void patterns_and_their_table_keep_the_covariates(const target *on) {
    const varying given = logit_problem(6);
    double *values = SCRATCH(double, 2 * given.rows);
    for (int64_t row = 0; row < given.rows; ++row) {
        values[2 * row] = given.values[row];
        values[2 * row + 1] = row % 3 ? sin((double)row) : NAN;
    }
    markov_observations input = varying_observations(&given);
    input.values = markov_matrix(values, MARKOV_FLOAT64, given.rows, 2);
    const markov_fit_options options = FIT_OPTIONS(.starts = 1, .max_rounds = 3);
    double scores[3];
    for (int i = 0; i < 3; ++i) {
        if (i == 2) {
            force_number(on, "device_memory", 1500);
        }
        SIZED(markov_fit_report, report);
        markov_model *model = NULL;
        assert_ok(markov_fit(i == 0 ? reference_engine() : on->engine, &input, 3, &options, &model,
                             &report, NULL));
        markov_model_destroy(model);
        scores[i] = report.log_likelihood;
        assert_near(scores[i], scores[0], 1e-7);
    }
}

/** From state 0, one move in four is made where the covariate is 0, and one in two where it is 1.
 */
static void labels_make_a_logistic_regression(const target *on) {
    varying given =
        random_varying((varying_recipe){.states = 2, .covariates = 1}, LENGTHS(2, 2, 2, 2, 2, 2));
    given.inputs = REALS(NAN, 0, NAN, 0, NAN, 0, NAN, 0, NAN, 1, NAN, 1);
    const markov_array labels =
        markov_vector(REALS(0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1), MARKOV_FLOAT64, 12);
    markov_observations input = varying_observations(&given);
    input.labels = &labels;
    const markov_fit_options options =
        FIT_OPTIONS(.covariance = "diag", .tolerance = 1e-13, .starts = 2);
    markov_model *model = NULL;
    assert_ok(markov_fit(on->engine, &input, 2, &options, &model, NULL, NULL));
    const varying found = read_varying(scratch_model(model), &given);
    assert_near(varying_transition(&found, 1, 0, 1), 0.25, 1e-6);
    assert_near(varying_transition(&found, 11, 0, 1), 0.5, 1e-6);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, both_kinds_are_recovered_from_their_samples),
        TEST_ON(ONCE, no_round_lowers_the_likelihood),
        TEST_ON(FAST_TARGETS | FLOAT64_ONLY, a_fit_ends_where_the_gradient_is_zero),
        TEST_ON(ONCE, units_and_offsets_do_not_matter),
        TEST_ON(ONCE, a_constant_covariate_gives_baum_welch),
        TEST_ON(ONCE | OPENCL, labels_make_a_logistic_regression),
        TEST_ON(ONCE, fixed_parameters_stay),
        TEST_ON(ONCE | OPENCL, patterns_and_their_table_keep_the_covariates),
    };
    return RUN_TESTS(tests);
}
