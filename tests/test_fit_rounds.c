/* Baum-Welch from a given model. The figures are closed forms. */
#include "support/fitting.h"
#include "support/generate.h"
#include "support/jobs.h"

#define HALVES REALS(.5, .5)
#define UNIFORM REALS(.5, .5, .5, .5)
#define EYE REALS(1, 0, 0, 1)
#define ONE_ROUND FIT_OPTIONS(.max_rounds = 1)

static problem one_state(emission_family family, int64_t width, double *values, int64_t rows) {
    const hmm model = blank_hmm(family, 1, width);
    model.initial[0] = model.transitions[0] = 1;
    for (int64_t entry = 0; entry < covariance_count(&model); entry += width + 1) {
        model.covariances[entry] = 1;
    }
    return (problem){.model = model, .values = values, .rows = rows};
}

static double *alternating(double centre, double step, int64_t rows) {
    double *values = SCRATCH(double, rows);
    for (int64_t row = 0; row < rows; ++row) {
        values[row] = row % 2 == 0 ? centre + step : centre - step;
    }
    return values;
}

static void rows_sum_to_one(const target *on) {
    const problem given = one_state(LIKELIHOOD, 1, REALS(1, 1), 2);
    assert_near(fit_onwards(on->engine, &given, ONE_ROUND).model.transitions[0], 1, 0);
}

static void a_state_never_left_keeps_its_row(const target *on) {
    const problem given = {.model = {CATEGORICAL, 2, 2, HALVES, REALS(.5, .5, .3, .7), EYE, NULL},
                           .values = REALS(0, 0, 0, 1),
                           .rows = 4};
    const hmm model = fit_onwards(on->engine, &given, ONE_ROUND).model;
    assert_all_near(model.transitions, REALS(2. / 3, 1. / 3), 2, probability_tolerance(on));
    assert_all_near(model.transitions + 2, REALS(.3, .7), 2, 0);
}

static void a_state_never_used_is_kept_and_reported(const target *on) {
    const problem given = {
        .model = {GAUSSIAN_DIAG, 2, 1, HALVES, UNIFORM, REALS(0, 1000), REALS(1, 1)},
        .values = REALS(-1, 0, 1, 0),
        .rows = 4};
    const fitted fit = fit_onwards(on->engine, &given, ONE_ROUND);
    assert_all_near(fit.model.emissions, REALS(0, 1000), 2, probability_tolerance(on));
    assert_all_near(fit.model.covariances, REALS(.5, 1), 2, probability_tolerance(on));
    assert_int_equal(fit.report.unused_states, 1);
}

static void constant_data_meets_the_floor(const target *on) {
    const problem given = one_state(GAUSSIAN_DIAG, 1, REALS(0, 0, 0, 0), 4);
    fitted fit =
        fit_onwards(on->engine, &given, FIT_OPTIONS(.max_rounds = 1, .variance_floor = .01));
    assert_near(fit.model.covariances[0], .01, 0);
    assert_int_equal(fit.report.floored_states, 1);
    for (int searches = 0; searches < 2; ++searches) {
        fit = (searches ? fit_afresh : fit_onwards)(on->engine, &given, ONE_ROUND);
        assert_true(fit.model.covariances[0] > 0 && isfinite(fit.report.log_likelihood));
        assert_int_equal(fit.report.floored_states, 1);
    }
}

static void a_variance_that_cannot_be_held_is_refused(const target *on) {
    const double steps[] = {1e-150, 1e-200, 1e160};
    for (int64_t i = 0; i < COUNT(steps); ++i) {
        const problem given = one_state(GAUSSIAN_DIAG, 1, alternating(0, steps[i], 8), 8);
        fitted fit;
        assert_invalid(try_fit(on->engine, &given, 1, FIT_DEFAULTS, &fit),
                       steps[i] < 1 ? "too small" : "too large");
    }
    const problem given = one_state(GAUSSIAN_DIAG, 1, alternating(0, 1e-140, 8), 8);
    assert_near(fit_afresh(on->engine, &given, FIT_DEFAULTS).model.covariances[0], 1e-280, 1e-292);
}

static void a_singular_covariance_gets_a_relative_ridge(const target *on) {
    const problem given = one_state(GAUSSIAN_FULL, 2, REALS(0, 0, 1e6, 1e6, 2e6, 2e6, 3e6, 3e6), 4);
    const fitted fit = fit_onwards(on->engine, &given, ONE_ROUND);
    const double tolerance = probability_tolerance(on) + 1e-8;
    assert_all_near(fit.model.emissions, REALS(1.5e6, 1.5e6), 2, 1e6 * tolerance);
    assert_all_near(fit.model.covariances, REALS(1.25e12, 1.25e12, 1.25e12, 1.25e12), 4,
                    1.25e12 * tolerance);
    assert_int_equal(fit.report.ridged_states, 1);
    assert_true(isfinite(fit.report.log_likelihood));
}

static void small_units_meet_no_floor(const target *on) {
    const problem given = one_state(GAUSSIAN_DIAG, 1, alternating(0, .001, 100), 100);
    const fitted fit = fit_onwards(on->engine, &given, ONE_ROUND);
    assert_near(fit.model.covariances[0], 1e-6, 1e-6 * probability_tolerance(on));
    assert_int_equal(fit.report.floored_states, 0);
}

static void statistics_pool_across_sequences(const target *on) {
    problem given = one_state(GAUSSIAN_DIAG, 1, REALS(0, 2, 10, 12), 4);
    given.lengths = (const int64_t[]){2, 2};
    given.sequences = 2;
    const hmm model = fit_onwards(on->engine, &given, ONE_ROUND).model;
    assert_near(model.emissions[0], 6, 6 * probability_tolerance(on));
    assert_near(model.covariances[0], 26, 26 * probability_tolerance(on));
}

static void a_positive_log_likelihood_does_not_stop_the_fit(const target *on) {
    /* The first round rises from about 100 to about 150, and only the second shows convergence. */
    const double step = exp(-2) / sqrt(2 * M_PI);
    const problem given = one_state(GAUSSIAN_DIAG, 1, alternating(0, step, 100), 100);
    given.model.emissions[0] = step;
    given.model.covariances[0] = step * step;
    assert_false(fit_onwards(on->engine, &given, ONE_ROUND).report.converged);
    const markov_fit_report report = fit_onwards(on->engine, &given, FIT_DEFAULTS).report;
    assert_near(report.log_likelihood, 150, score_tolerance(on, 150, 100));
    assert_int_equal(report.rounds, 2);
    assert_true(report.converged);
}

static void a_large_offset_costs_no_digits(const target *on) {
    const problem given = one_state(GAUSSIAN_DIAG, 1, alternating(1e9, 1, 100), 100);
    const double first_means[] = {1e9, 1e9 + 30, 0, -1e30};
    for (int64_t start = 0; start < COUNT(first_means); ++start) {
        describe_case("from a mean of %g", first_means[start]);
        given.model.emissions[0] = first_means[start];
        const hmm model = fit_onwards(on->engine, &given, ONE_ROUND).model;
        assert_near(model.emissions[0], 1e9, 1e-6);
        assert_near(model.covariances[0], 1, probability_tolerance(on));
    }
    assert_near(fit_afresh(on->engine, &given, FIT_DEFAULTS).model.covariances[0], 1,
                probability_tolerance(on));
}

static void rounds_never_lose_likelihood_and_keep_zeros(const target *on) {
    const emission_family families[] = {GAUSSIAN_FULL, POISSON, CATEGORICAL};
    for (int32_t family = 0; family < COUNT(families); ++family) {
        const problem given =
            random_problem((recipe){families[family], WITH_ZEROS, 3, .seed = 5, .missing = true},
                           LENGTHS(90, 0, 60));
        problem now = given;
        double latest = run_job(SCORE, reference_engine(), &now).total;
        for (int round = 0; round < 8; ++round) {
            const fitted fit = fit_onwards(on->engine, &now, ONE_ROUND);
            now.model = fit.model;
            const double score = run_job(SCORE, reference_engine(), &now).total;
            assert_near(fit.report.log_likelihood, score, score_tolerance(on, score, now.rows));
            assert_true(score >= latest - score_tolerance(on, score, now.rows));
            latest = score;
        }
        const fitted whole =
            fit_onwards(on->engine, &given, FIT_OPTIONS(.max_rounds = 8, .tolerance = -1));
        assert_int_equal(whole.report.rounds, 8);
        assert_false(whole.report.converged);
        assert_all_near(whole.model.transitions, now.model.transitions, 9,
                        probability_tolerance(on));
        for (int entry = 0; entry < 9; ++entry) {
            assert_true(given.model.transitions[entry] > 0 || whole.model.transitions[entry] == 0);
        }
    }
}

static void fixed_parameters_keep_their_bits(const target *on) {
    const problem given =
        random_problem((recipe){GAUSSIAN_DIAG, STICKY, 2, .width = 1}, LENGTHS(80));
    const hmm start = read_model(create_model(on->engine, &given.model), &given.model);
    fitted fit = fit_onwards(on->engine, &given, FIT_OPTIONS(.fixed = "initial, means"));
    assert_all_near(fit.model.initial, start.initial, 2, 0);
    assert_all_near(fit.model.emissions, start.emissions, 2, 0);
    assert_true(fit.model.transitions[0] != start.transitions[0]);
    assert_int_equal(fit.report.free_parameters, 4);
    fit = fit_onwards(on->engine, &given, FIT_OPTIONS(.fixed = "transitions,covariances"));
    assert_all_near(fit.model.transitions, start.transitions, 4, 0);
    assert_all_near(fit.model.covariances, start.covariances, 2, 0);
    assert_true(fit.model.emissions[0] != start.emissions[0]);
    assert_int_equal(fit.report.free_parameters, 3);

    const problem off_centre = one_state(GAUSSIAN_DIAG, 1, REALS(1, 3), 2);
    fit = fit_onwards(on->engine, &off_centre, FIT_OPTIONS(.fixed = "means"));
    assert_near(fit.model.covariances[0], 5, 5 * probability_tolerance(on));
}

static void criteria_count_the_observed_rows(const target *on) {
    const problem given = one_state(GAUSSIAN_DIAG, 1, REALS(1, NAN, -1, 1, -1), 5);
    const markov_fit_report report = fit_onwards(on->engine, &given, FIT_DEFAULTS).report;
    const double deviance = 4 * (log(2 * M_PI) + 1);
    assert_near(report.aic, deviance + 2 * 2, 2 * score_tolerance(on, deviance, 5));
    assert_near(report.bic, deviance + 2 * log(4), 2 * score_tolerance(on, deviance, 5));
}

static void a_uniform_start_stays_uniform(const target *on) {
    const problem given = random_problem((recipe){CATEGORICAL, STICKY, 2, .seed = 1}, LENGTHS(60));
    const markov_fit_options options =
        FIT_OPTIONS(.initial = MARKOV_INITIAL_UNIFORM, .starts = 2, .max_rounds = 20);
    const fitted fit = fit_afresh(on->engine, &given, options);
    assert_all_near(fit.model.initial, HALVES, 2, 0);
    assert_int_equal(fit.report.free_parameters, 2 + 2 * (given.model.width - 1));
    assert_all_near(
        fit_onwards(on->engine, &given, FIT_OPTIONS(.initial = options.initial, .max_rounds = 2))
            .model.initial,
        HALVES, 2, 0);
}

static void a_stationary_start_reaches_the_constrained_optimum(const target *on) {
    /* With the states in plain sight and leaving probabilities a and b, the paths 0 0 1, 0 1 1 and
     * 0 0 0 1 0 have the likelihood (b / (a + b))^3 (1 - a)^3 a^3 (1 - b) b. */
    problem given = {{CATEGORICAL, 2, 2, HALVES, UNIFORM, EYE, NULL},
                     REALS(0, 0, 1, 0, 1, 1, 0, 0, 0, 1, 0),
                     11,
                     LENGTHS(3, 3, 5),
                     NULL,
                     NULL};
    const markov_fit_options options = FIT_OPTIONS(.initial = MARKOV_INITIAL_STATIONARY);
    const hmm model = fit_onwards(on->engine, &given, options).model;
    const double a = model.transitions[1];
    const double b = model.transitions[2];
    assert_near(model.initial[0], b / (a + b), 1e-14);
    assert_near(3 / a - 3 / (1 - a) - 3 / (a + b), 0, 1e-4);
    assert_near(4 / b - 1 / (1 - b) - 3 / (a + b), 0, 1e-4);

    /* Sequences of one step have no transitions, and still settle the stationary distribution. */
    given.rows = given.sequences = 3;
    given.lengths = (const int64_t[]){1, 1, 1};
    assert_near(fit_onwards(on->engine, &given, options).model.initial[0], 2. / 3, 1e-4);
}

static void an_impossible_sequence_is_refused(const target *on) {
    const problem given = {{CATEGORICAL, 2, 2, REALS(1, 0), REALS(.5, .5, 0, 1), EYE, NULL},
                           REALS(0, 0, 1, 0),
                           4,
                           LENGTHS(1, 3),
                           NULL,
                           NULL};
    fitted fit;
    const markov_model *start = create_model(on->engine, &given.model);
    assert_fails(try_fit(on->engine, &given, 0, FIT_OPTIONS(.start = start), &fit),
                 MARKOV_ERROR_IMPOSSIBLE, "sequence 1", "step 2");
    const problem table = {
        .model = blank_hmm(LIKELIHOOD, 2, 2), .values = REALS(1, 1, 0, 0), .rows = 2};
    assert_fails(try_fit(on->engine, &table, 0, FIT_OPTIONS(.family = "likelihood"), &fit),
                 MARKOV_ERROR_IMPOSSIBLE, "sequence 0", "step 1");
}

static void a_fit_without_a_report_gives_the_same_model(const target *on) {
    const problem given = random_problem((recipe){.states = 3}, LENGTHS(200));
    const markov_observations observations = observations_of(&given);
    for (int64_t rounds = 1; rounds <= 6; ++rounds) {
        markov_fit_options options = FIT_OPTIONS(.max_rounds = rounds, .tolerance = 5);
        const fitted reported = fit_onwards(on->engine, &given, options);
        assert_true(rounds < 6 || reported.report.rounds < rounds);
        options.start = create_model(on->engine, &given.model);
        markov_model *handle = NULL;
        assert_ok(markov_fit(on->engine, &observations, 0, &options, &handle, NULL, NULL));
        const hmm model = read_model(scratch_model(handle), &given.model);
        assert_all_near(model.transitions, reported.model.transitions, 9, 0);
        assert_all_near(model.emissions, reported.model.emissions, 3 * model.width, 0);
    }
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, rows_sum_to_one),
        TEST_ON(EVERY_TARGET, a_state_never_left_keeps_its_row),
        TEST_ON(EVERY_TARGET, a_state_never_used_is_kept_and_reported),
        TEST_ON(EVERY_TARGET, constant_data_meets_the_floor),
        TEST_ON(ONCE, a_variance_that_cannot_be_held_is_refused),
        TEST_ON(EVERY_TARGET, a_singular_covariance_gets_a_relative_ridge),
        TEST_ON(EVERY_TARGET, small_units_meet_no_floor),
        TEST_ON(EVERY_TARGET, statistics_pool_across_sequences),
        TEST_ON(EVERY_TARGET, a_positive_log_likelihood_does_not_stop_the_fit),
        TEST_ON(EVERY_TARGET, a_large_offset_costs_no_digits),
        TEST_ON(EVERY_TARGET, rounds_never_lose_likelihood_and_keep_zeros),
        TEST_ON(EVERY_TARGET, fixed_parameters_keep_their_bits),
        TEST_ON(EVERY_TARGET, criteria_count_the_observed_rows),
        TEST_ON(EVERY_TARGET, a_uniform_start_stays_uniform),
        TEST_ON(EVERY_TARGET, a_stationary_start_reaches_the_constrained_optimum),
        TEST_ON(ONCE, a_fit_without_a_report_gives_the_same_model),
        TEST_ON(EVERY_TARGET, an_impossible_sequence_is_refused),
    };
    return RUN_TESTS(tests);
}
