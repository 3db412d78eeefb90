/* The default fit, on data from known models. */
#include "support/fitting.h"
#include "support/generate.h"
#include "support/jobs.h"
#include "support/random.h"

/** Enough for these small problems, and few enough for a slow device. */
#define QUICK FIT_OPTIONS(.starts = 8)

/** One sequence of draws from the model. */
static problem sampled(hmm model, int64_t rows, uint64_t seed) {
    const problem given = {
        .model = model, .values = SCRATCH(double, (rows * column_count(&model))), .rows = rows};
    const markov_array values =
        markov_matrix(given.values, MARKOV_FLOAT64, rows, column_count(&model));
    const markov_sample_options options = {.struct_size = sizeof options, .seed = seed};
    assert_ok(markov_sample(create_model(reference_engine(), &model), &options, &values, NULL));
    return given;
}

static void assert_as_likely_as_from_the_truth(const problem *given, const fitted *fit) {
    const double truth =
        fit_onwards(reference_engine(), given, FIT_OPTIONS(.max_rounds = 50)).report.log_likelihood;
    assert_that(fit->report.log_likelihood >= truth - 0.02, "%f is below %f",
                fit->report.log_likelihood, truth);
}

static void recovers_each_family_in_order(const target *on) {
    double *const initial = REALS(.5, .5);
    double *const transitions = REALS(.9, .1, .2, .8);
    double *const means = REALS(-2, 1, 2, -1);
    const struct {
        hmm truth;
        /* Four standard errors of the least certain emission parameter, from 330 rows. */
        double tolerance;
    } cases[] = {
        {{GAUSSIAN_FULL, 2, 2, initial, transitions, means, REALS(1, .6, .6, 1, .5, -.3, -.3, 1)},
         .32},
        {{GAUSSIAN_DIAG, 2, 2, initial, transitions, means, REALS(1, .3, .5, 1)}, .32},
        {{GAUSSIAN_SPHERICAL, 2, 2, initial, transitions, means, REALS(1, .3)}, .32},
        {{GAUSSIAN_TIED, 2, 2, initial, transitions, means, REALS(1, .6, .6, 1)}, .32},
        {{POISSON, 2, 2, initial, transitions, REALS(1, 6, 7, 1), NULL}, .6},
        {{CATEGORICAL, 2, 3, initial, transitions, REALS(.85, .1, .05, .05, .1, .85), NULL}, .1},
    };
    for (int64_t index = 0; index < COUNT(cases); ++index) {
        const hmm *truth = &cases[index].truth;
        describe_case("%s", family_label(truth->family));
        problem given = sampled(*truth, 1000, 1);
        const fitted fit = fit_afresh(on->engine, &given, QUICK);
        assert_all_near(fit.model.transitions, transitions, 4, .1);
        assert_all_near(fit.model.emissions, truth->emissions, 2 * truth->width,
                        cases[index].tolerance);
        assert_all_near(fit.model.covariances, truth->covariances, covariance_count(truth),
                        cases[index].tolerance);
        assert_as_likely_as_from_the_truth(&given, &fit);
        assert_true(fit.report.converged);
        assert_int_equal(fit.report.starts, 8);
        assert_in_range(fit.report.agreeing_starts, 2, 8);
        given.model = fit.model;
        const double score = run_job(SCORE, reference_engine(), &given).total;
        assert_near(fit.report.log_likelihood, score, score_tolerance(on, score, given.rows));
    }
}

static void supplied_likelihoods_settle_the_states(const target *on) {
    const problem given = {.model = blank_hmm(LIKELIHOOD, 2, 2),
                           .values = REALS(0, 1, 0, 1, 0, 1, 1, 0, 0, 1),
                           .rows = 5};
    fitted fit;
    assert_ok(try_fit(on->engine, &given, 0, FIT_OPTIONS(.family = "likelihood"), &fit));
    assert_all_near(fit.model.transitions, REALS(0, 1, 1. / 3, 2. / 3), 4,
                    probability_tolerance(on));
}

static void finds_many_states(const target *on) {
    for (uint64_t seed = 0; seed < 3; ++seed) {
        const problem given = random_problem(
            (recipe){GAUSSIAN_DIAG, STICKY, 7, seed, .width = 2, .signal = 4, .missing = seed == 0},
            LENGTHS(500, 3, 400));
        const fitted fit = fit_afresh(on->engine, &given, FIT_OPTIONS(.seed = seed));
        assert_as_likely_as_from_the_truth(&given, &fit);
    }
}

static void finds_regimes_of_variance(const target *on) {
    const problem given = sampled((hmm){GAUSSIAN_DIAG, 2, 1, REALS(.5, .5),
                                        REALS(.98, .02, .02, .98), REALS(0, 0), REALS(1, 4)},
                                  600, 2);
    const fitted fit = fit_afresh(on->engine, &given, QUICK);
    assert_as_likely_as_from_the_truth(&given, &fit);
}

static void units_and_offsets_do_not_matter(const target *on) {
    const problem given = random_problem(
        (recipe){GAUSSIAN_FULL, STICKY, 2, .seed = 3, .width = 2, .signal = 2}, LENGTHS(200));
    const double scales[] = {1e-8, 1e3};
    const double offsets[] = {0, 1e9};
    problem moved = given;
    moved.values = SCRATCH(double, 400);
    for (int entry = 0; entry < 400; ++entry) {
        moved.values[entry] = given.values[entry] * scales[entry % 2] + offsets[entry % 2];
    }
    const fitted plain = fit_afresh(on->engine, &given, QUICK);
    const fitted other = fit_afresh(on->engine, &moved, QUICK);
    assert_near(other.report.log_likelihood + 200 * log(scales[0] * scales[1]),
                plain.report.log_likelihood,
                1e-6 + score_tolerance(on, plain.report.log_likelihood, 200));
    for (int entry = 0; entry < 4; ++entry) {
        assert_near((other.model.emissions[entry] - offsets[entry % 2]) / scales[entry % 2],
                    plain.model.emissions[entry], 1e-3);
    }
    assert_int_equal(other.report.floored_states + other.report.ridged_states, 0);
}

static void ties_do_not_capture_a_state(const target *on) {
    const problem given = sampled(
        (hmm){GAUSSIAN_DIAG, 2, 1, REALS(.5, .5), REALS(.9, .1, .1, .9), REALS(0, 3), REALS(1, 1)},
        200, 3);
    for (int64_t row = 0; row < given.rows; row += 3) {
        given.values[row] = row % 2 == 0 ? given.values[row] : 1.5;
    }
    const fitted fit = fit_afresh(on->engine, &given, FIT_OPTIONS(.starts = 24));
    assert_int_equal(fit.report.floored_states, 0);
    assert_true(fit.model.covariances[0] > .1 && fit.model.covariances[1] > .1);
}

static void collapse_is_reported_if_nothing_else_is_found(const target *on) {
    const problem given = {.model = blank_hmm(GAUSSIAN_DIAG, 2, 1),
                           .values = REALS(.1, -.3, .2, 1e3, 0, .4),
                           .rows = 6};
    const fitted fit = fit_afresh(on->engine, &given, FIT_OPTIONS(.starts = 1));
    assert_int_equal(fit.report.collapsed_starts, 1);
    assert_int_equal(fit.report.floored_states, 1);
    assert_near(fit.model.emissions[1], 1e3, 1e-6);
}

static void a_constant_regime_is_no_collapse(const target *on) {
    const problem given = {
        .model = blank_hmm(GAUSSIAN_DIAG, 2, 1), .values = SCRATCH(double, 200), .rows = 200};
    rng random = {1};
    for (int64_t row = 0; row < given.rows; ++row) {
        given.values[row] = row / 25 % 2 == 0 ? 0 : 3 + random_normal(&random);
    }
    const fitted fit = fit_afresh(on->engine, &given, QUICK);
    assert_near(fit.model.emissions[0], 0, 1e-6);
    assert_int_equal(fit.report.floored_states, 1);
    assert_true(fit.report.collapsed_starts < fit.report.starts);
}

static void large_data_keeps_its_rare_symbols(const target *on) {
    /* Too long to search whole. Forty of its symbols occur once each. */
    hmm truth = blank_hmm(CATEGORICAL, 2, 43);
    truth.initial = REALS(.5, .5);
    truth.transitions = REALS(.9, .1, .2, .8);
    truth.emissions[0] = truth.emissions[43 + 42] = .9;
    truth.emissions[42] = truth.emissions[43] = .1;
    const problem given = sampled(truth, 400000, 4);
    for (int64_t symbol = 1; symbol <= 40; ++symbol) {
        given.values[symbol * 9973] = (double)symbol;
    }
    const fitted fit = fit_afresh(on->engine, &given, FIT_OPTIONS(.starts = 4));
    assert_true(fit.report.converged);
    assert_all_near(fit.model.transitions, truth.transitions, 4, .01);
    assert_all_near(fit.model.emissions, truth.emissions, 86, .01);
}

static void threads_do_not_change_a_bit(const target *on) {
    const problem given = random_problem((recipe){POISSON, STICKY, 3, .seed = 2}, LENGTHS(70, 50));
    const char *texts[2];
    markov_fit_report reports[2];
    for (int index = 0; index < 2; ++index) {
        markov_engine *engine = new_engine(on, 1 + 2 * index);
        const fitted fit = fit_afresh(engine, &given, FIT_OPTIONS(.seed = 7, .starts = 16));
        markov_engine_destroy(engine);
        assert_ok(markov_model_to_json(fit.handle, &texts[index]));
        reports[index] = fit.report;
    }
    assert_string_equal(texts[0], texts[1]);
    assert_near(reports[0].log_likelihood, reports[1].log_likelihood, 0);
    assert_int_equal(reports[0].rounds, reports[1].rounds);
    assert_int_equal(reports[0].agreeing_starts, reports[1].agreeing_starts);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, recovers_each_family_in_order),
        TEST_ON(EVERY_TARGET, supplied_likelihoods_settle_the_states),
        TEST_ON(ONCE | BULKY, finds_many_states),
        TEST_ON(EVERY_TARGET, finds_regimes_of_variance),
        TEST_ON(EVERY_TARGET, units_and_offsets_do_not_matter),
        TEST_ON(EVERY_TARGET, ties_do_not_capture_a_state),
        TEST_ON(EVERY_TARGET, collapse_is_reported_if_nothing_else_is_found),
        TEST_ON(EVERY_TARGET, a_constant_regime_is_no_collapse),
        TEST_ON(ONCE, large_data_keeps_its_rare_symbols),
        TEST_ON(EVERY_TARGET, threads_do_not_change_a_bit),
    };
    return RUN_TESTS(tests);
}
