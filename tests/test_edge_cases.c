/* Small inputs that are easy to get wrong. The figures come from enumerating paths. */
#include "support/enumerate.h"

#define HALVES REALS(.5, .5)
#define FIRST_STATE REALS(1, 0)
#define UNIFORM REALS(.5, .5, .5, .5)
#define EYE REALS(1, 0, 0, 1)
#define STAYING REALS(.75, .25, .25, .75)
#define ONE_WAY REALS(.5, .5, 0, 1)

static problem two_states(emission_family family, double *initial, double *transitions,
                          double *emissions, double *values, int64_t rows) {
    static double unit_variances[] = {1, 1};
    const int64_t width = is_gaussian(family) ? 1 : 2;
    const hmm model = {family, 2, width, initial, transitions, emissions, unit_variances};
    return (problem){.model = model, .values = values, .rows = rows};
}

/** `expected` is rounded to nine decimals or more. */
static void assert_total(const target *on, job_kind job, const problem *given, double expected) {
    const double total = run_job(job, on->engine, given).total;
    assert_near(total, expected, score_tolerance(on, expected, given->rows) + 5e-10);
}

/** `expected` is the probabilities, or the path. */
static void assert_output(const target *on, job_kind job, const problem *given,
                          const double *expected) {
    const outcome actual = run_job(job, on->engine, given);
    assert_all_near(actual.output, expected, actual.output_count, probability_tolerance(on));
}

static void no_transition_before_the_first_step(const target *on) {
    const problem given =
        two_states(LIKELIHOOD, HALVES, REALS(.9, .1, .5, .5), NULL, REALS(.4, .6), 1);
    assert_output(on, VITERBI, &given, REALS(1));
    assert_output(on, FILTER, &given, REALS(.4, .6));
}

static void transitions_in_column_major_order(const target *on) {
    const problem given = two_states(LIKELIHOOD, HALVES, UNIFORM, NULL, REALS(.3, .9, .6, .5), 2);
    const buffer transitions = new_buffer(MARKOV_FLOAT64, FORTRAN_ORDER, 2, 2);
    fill_buffer(&transitions, REALS(.2, .8, .3, .7));
    const markov_parameter parameter = {"transitions", transitions.array};
    const markov_model_spec spec = {.struct_size = sizeof spec,
                                    .family = "likelihood",
                                    .parameters = &parameter,
                                    .parameter_count = 1};
    job_call call = prepare_job(VITERBI, on->engine, &given, (array_layout){0});
    assert_ok(markov_model_create(on->engine, &spec, &call.model));
    scratch_model(call.model);
    assert_ok(call_job(&call));
    assert_all_near(drain_buffer(&call.output), REALS(1, 1), 2, 0);
    assert_near(call.total, log(.5 * .9 * .7 * .5), score_tolerance(on, call.total, 2));
}

static void tiny_is_not_zero(const target *on) {
    const problem given =
        two_states(LIKELIHOOD, HALVES, EYE, NULL, REALS(1, 1e-11, 1, 1e-11, 0, 1), 3);
    assert_output(on, VITERBI, &given, REALS(1, 1, 1));
    assert_total(on, VITERBI, &given, -51.3500192264);
    assert_total(on, SCORE, &given, -51.3500192264);
}

static void tiny_values_keep_their_order(const target *on) {
    const problem given = two_states(LIKELIHOOD, HALVES, UNIFORM, NULL, REALS(1e-50, 1e-40), 1);
    assert_output(on, VITERBI, &given, REALS(1));
    assert_total(on, SCORE, &given, log(.5e-50 + .5e-40));
}

static void small_margins_on_long_input(const target *on) {
    enum { ROWS = 20000 };
    double *ones = SCRATCH(double, ROWS);
    const problem given =
        two_states(LIKELIHOOD, HALVES, UNIFORM, NULL, SCRATCH(double, 2LL * ROWS), ROWS);
    for (int64_t row = 0; row < ROWS; ++row) {
        given.values[2 * row] = 1e-10;
        given.values[2 * row + 1] = 1.001e-10;
        ones[row] = 1;
    }
    assert_output(on, VITERBI, &given, ones);
}

static void ties_go_to_the_lowest_state(const target *on) {
    const problem given = two_states(LIKELIHOOD, HALVES, UNIFORM, NULL, REALS(1, 1, 1, 1, 1, 1), 3);
    assert_output(on, VITERBI, &given, REALS(0, 0, 0));
}

static void forbidden_transitions(const target *on) {
    const problem given = two_states(CATEGORICAL, FIRST_STATE, ONE_WAY, REALS(.9, .1, .1, .9),
                                     REALS(0, 1, 0, 0, 1), 5);
    assert_output(on, VITERBI, &given, REALS(0, 0, 0, 0, 1));
    assert_total(on, VITERBI, &given, -5.4966158779);
    assert_total(on, SCORE, &given, -4.6761292749);
}

static void impossible_sequence(const target *on) {
    const problem given = two_states(CATEGORICAL, FIRST_STATE, ONE_WAY, EYE, REALS(0, 1, 0), 3);
    for (job_kind job = SCORE; job < JOB_COUNT; ++job) {
        job_call call = prepare_job(job, on->engine, &given, (array_layout){0});
        call.each.impossible_steps = NULL;
        if (job == SCORE) {
            assert_ok(call_job(&call));
            assert_near(call.total, -INFINITY, 0);
        } else {
            assert_fails(call_job(&call), MARKOV_ERROR_IMPOSSIBLE, "step 2");
        }
    }
}

static void one_outlier(const target *on) {
    const problem given =
        two_states(GAUSSIAN_DIAG, HALVES, STAYING, REALS(0, 1), REALS(0, 50, 1), 3);
    assert_total(on, SCORE, &given, -1204.403213042);
    assert_output(on, SMOOTH, &given, enumerate_paths(&given).of[SMOOTH].output);
}

static void best_emitter_unreachable(const target *on) {
    const problem given =
        two_states(GAUSSIAN_DIAG, FIRST_STATE, ONE_WAY, REALS(0, 50), REALS(50, 50), 2);
    assert_output(on, VITERBI, &given, REALS(0, 1));
    assert_total(on, SCORE, &given, -1252.531024247);
}

static void subnormal_scale(const target *on) {
    static const double cases[][2] = {{38.55, -745.582274247}, {14.3, -104.776024247}};
    for (int64_t i = 0; i < COUNT(cases); ++i) {
        const double mean = cases[i][0];
        const problem given =
            two_states(GAUSSIAN_DIAG, FIRST_STATE, ONE_WAY, REALS(0, mean), REALS(mean, mean), 2);
        assert_total(on, SCORE, &given, cases[i][1]);
        assert_output(on, SMOOTH, &given, enumerate_paths(&given).of[SMOOTH].output);
    }
}

static void a_lost_state_comes_back(const target *on) {
    const problem given = two_states(GAUSSIAN_DIAG, HALVES, EYE, REALS(0, 50), REALS(0, 50, 50), 3);
    assert_output(on, VITERBI, &given, REALS(1, 1, 1));
    assert_total(on, SCORE, &given, -1253.449962780);
    assert_output(on, SMOOTH, &given, REALS(0, 1, 0, 1, 0, 1));
}

/** The matrix is the identity, although it was given without a zero. */
static void normalising_can_make_a_zero(const target *on) {
    const problem given =
        two_states(LOG_LIKELIHOOD, HALVES, REALS(1e300, 1e-30, 1e-30, 1e300), NULL,
                   REALS(0, -300, 0, -300, 0, -300, -300, 0, -300, 0, -300, 0, -300, 0), 7);
    markov_model_spec spec = spec_of(&given.model);
    spec.normalise = 1;
    markov_model *model = NULL;
    assert_ok(markov_model_create(on->engine, &spec, &model));
    const markov_observations observations = observations_of(&given);
    double total = 0;
    assert_ok(markov_score(scratch_model(model), &observations, NULL, &total, NULL, NULL));
    assert_near(total, log(.5) - 900, score_tolerance(on, 900, given.rows));
}

/** The forward pass is untroubled, since state 1 is ruled out at once; the backward pass is not. */
static void a_state_lost_only_backwards(const target *on) {
    const problem given =
        two_states(LOG_LIKELIHOOD, HALVES, EYE, NULL,
                   REALS(0, -INFINITY, -200, 0, -200, 0, -200, 0, -200, 0, -200, 0), 6);
    assert_total(on, SCORE, &given, log(.5) - 1000);
    assert_output(on, SMOOTH, &given, REALS(1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0));
}

static void tiny_parameters_are_not_zero(const target *on) {
    static const double sizes[] = {1e-20, 1e-60, 1e-200, 1e-310};
    for (int64_t i = 0; i < COUNT(sizes); ++i) {
        const double tiny = sizes[i];
        const problem given[] = {
            two_states(CATEGORICAL, FIRST_STATE, REALS(1, tiny, 0, 1), EYE, REALS(0, 1), 2),
            two_states(CATEGORICAL, REALS(1, tiny), EYE, EYE, REALS(1, 1), 2),
            two_states(CATEGORICAL, FIRST_STATE, EYE, REALS(1, tiny, 0, 1), REALS(0, 1), 2)};
        for (int64_t j = 0; j < COUNT(given); ++j) {
            describe_case("%g in model %lld", tiny, (long long)j);
            assert_total(on, SCORE, &given[j], log(tiny));
            assert_total(on, VITERBI, &given[j], log(tiny));
            assert_output(on, SMOOTH, &given[j], enumerate_paths(&given[j]).of[SMOOTH].output);
        }
    }
}

static void scores_mean_what_they_say(const target *on) {
    const problem given = two_states(CATEGORICAL, HALVES, STAYING, STAYING, REALS(0, 0, 1), 3);
    assert_total(on, SCORE, &given, -2.1439800628);
    assert_output(on, VITERBI, &given, REALS(0, 0, 0));
    assert_total(on, VITERBI, &given, -3.2301698315);
    assert_output(on, SMOOTH, &given, REALS(.8, .2, .75, .25, .4, .6));
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, no_transition_before_the_first_step),
        TEST_ON(EVERY_TARGET, transitions_in_column_major_order),
        TEST_ON(EVERY_TARGET, tiny_is_not_zero),
        TEST_ON(EVERY_TARGET, tiny_values_keep_their_order),
        TEST_ON(EVERY_TARGET, small_margins_on_long_input),
        TEST_ON(EVERY_TARGET, ties_go_to_the_lowest_state),
        TEST_ON(EVERY_TARGET, forbidden_transitions),
        TEST_ON(EVERY_TARGET, impossible_sequence),
        TEST_ON(EVERY_TARGET, one_outlier),
        TEST_ON(EVERY_TARGET, best_emitter_unreachable),
        TEST_ON(EVERY_TARGET, subnormal_scale),
        TEST_ON(EVERY_TARGET, a_lost_state_comes_back),
        TEST_ON(EVERY_TARGET, normalising_can_make_a_zero),
        TEST_ON(EVERY_TARGET, a_state_lost_only_backwards),
        TEST_ON(EVERY_TARGET, tiny_parameters_are_not_zero),
        TEST_ON(EVERY_TARGET, scores_mean_what_they_say),
    };
    return RUN_TESTS(tests);
}
