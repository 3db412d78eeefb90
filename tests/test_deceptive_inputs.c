/* Inputs on which a fast path can look right and be wrong. */
#include "support/agreement.h"
#include "support/replies.h"

static const char *const shape_names[] = {"narrow", "medium", "wide"};

static problem supplied(int64_t states, double *initial, double *transitions, double *values,
                        int64_t rows) {
    const hmm model = {LOG_LIKELIHOOD, states, states, initial, transitions, NULL, NULL};
    return (problem){.model = model, .values = values, .rows = rows};
}

static double *repeated(const double *row, int64_t width, int64_t rows) {
    double *values = SCRATCH(double, width *rows);
    for (int64_t i = 0; i < width * rows; ++i)
        values[i] = row[i % width];
    return values;
}

/* Only an unreachable state explains the data, and the other two explain it equally badly. */
static void huge_densities_leave_the_odds_alone(const target *on) {
    const double sizes[] = {1e9, 1e12, 1e30};
    for (int64_t i = 0; i < COUNT(sizes); ++i) {
        if (on->backend != REFERENCE)
            force(on, "shape", shape_names[i]);
        const problem given = supplied(3, REALS(0, .25, .75), REALS(1, 0, 0, 0, 1, 0, 0, 0, 1),
                                       repeated(REALS(0, -sizes[i], -sizes[i]), 3, 2), 2);
        for (job_kind job = FILTER; job <= SMOOTH; ++job)
            assert_all_near(run_job(job, on->engine, &given).output,
                            REALS(0, .25, .75, 0, .25, .75), 6, probability_tolerance(on));
    }
}

/* The only possible path stays in state 1, through logarithms whose rounding is in the thousands.
 */
static void huge_logarithms_still_give_distributions(const target *on) {
    const problem given =
        supplied(3, REALS(.25, .5, .25), REALS(.5, .5, 0, 0, 1e-300, 1, 0, 0, 1),
                 REALS(-INFINITY, -1.38016e19, -4.75572e18, 0, 0, -1.64762e18, -1.48287e18,
                       -2.93444e18, -1.54562e18, 0, -7.56856e18, -INFINITY),
                 4);
    for (int64_t length = 1; length <= 4; length += 3) {
        force_number(on, "chunk_length", length);
        assert_all_near(run_job(SMOOTH, on->engine, &given).output, repeated(REALS(0, 1, 0), 3, 4),
                        12, probability_tolerance(on));
    }
}

static void a_score_that_overflows_is_not_impossible(const target *on) {
    const problem given =
        supplied(2, REALS(.25, .75), REALS(.25, .75, .25, .75), repeated(REALS(-1e308), 1, 4), 2);
    const outcome actual = run_job(SMOOTH, on->engine, &given);
    assert_near(actual.total, -INFINITY, 0);
    assert_near(actual.impossible_steps[0], -1, 0);
    assert_all_near(actual.output, REALS(.25, .75, .25, .75), 4, probability_tolerance(on));
}

/* The chain mixes through state 2, which the data rules out. The odds of the other two then drift
 * by less than the boundary tolerance in each chunk, and nothing is ever forgotten. */
static void drift_below_the_boundary_tolerance(const target *on) {
    const bool is_float32 = on->precision == MARKOV_PRECISION_FLOAT32;
    const int64_t rows = is_float32 ? 100000 : 400000;
    const double drift = is_float32 ? 1.5e-8 : 2e-14;
    const problem given = supplied(3, REALS(.5, .5, 0), REALS(.9, 0, .1, 0, .9, .1, .25, .25, .5),
                                   repeated(REALS(0, drift, -INFINITY), 3, rows), rows);
    const double second = 1 / (1 + exp(-drift * (double)rows));
    assert_true(second - .5 > 1.9 * probability_tolerance(on)); /* So a lost drift would show. */
    force_number(on, "chunk_length", on->compiles_slowly ? 256 : 32);
    const double *smoothed = run_job(SMOOTH, on->engine, &given).output;
    assert_near(smoothed[1], second, probability_tolerance(on));
    assert_near(smoothed[3 * rows - 2], second, probability_tolerance(on));
}

/* Each step's rounding is small, but it is the same at every step, and the chain remembers it. */
static void rounding_that_builds_up(const target *on) {
    double *sticky = REALS(.997, .003, .003, .997);
    const problem large_logarithms = supplied(
        2, REALS(.5, .5), sticky, repeated(REALS(-100.000004, -100.0000037), 2, 2000), 2000);
    assert_agrees(on, &large_logarithms);
    const problem large_counts = {
        .model = {POISSON, 2, 1, REALS(.5, .5), sticky, REALS(8600.3, 9411.72), NULL},
        .values = repeated(REALS(9000), 1, 200),
        .rows = 200};
    assert_agrees(on, &large_counts);
}

/* With no room for the parameters of every pattern of gaps, densities come from a table. */
static void many_patterns_of_missing_values(const target *on) {
    const recipe from = {.family = GAUSSIAN_FULL, .states = 3, .width = 12, .missing = true};
    const problem given = random_problem(from, LENGTHS(300, 0, 200));
    force_number(on, "device_memory", 128 << 10);
    assert_agrees(on, &given);
}

static void an_output_over_the_observations_is_refused(const target *on) {
    const problem given =
        supplied(2, REALS(.5, .5), REALS(.9, .1, .1, .9), REALS(-1, -2, -3, -4), 2);
    const markov_observations observations = observations_of(&given);
    assert_invalid(markov_smooth(create_model(on->engine, &given.model), &observations, NULL,
                                 &observations.values, NULL, NULL, NULL),
                   "probabilities overlaps");
    assert_all_near(given.values, REALS(-1, -2, -3, -4), 4, 0);
}

typedef struct reentry {
    job_call *call;
    int64_t count;
    double total;
} reentry;

static int32_t score_again(void *user_data, const markov_progress *progress) {
    (void)progress;
    reentry *inner = user_data;
    ++inner->count;
    return cancel_if(markov_score(inner->call->model, &inner->call->observations, NULL,
                                  &inner->total, NULL, NULL) != MARKOV_OK);
}

static void a_callback_may_use_the_same_handles(const target *on) {
    const problem given = random_problem((recipe){.states = 3, .width = 1}, LENGTHS(5000));
    job_call call = prepare_job(SCORE, on->engine, &given, (array_layout){.in_data_handle = true});
    reentry inner = {.call = &call};
    call.options.progress = score_again;
    call.options.user_data = &inner;
    assert_ok(call_job(&call));
    assert_true(inner.count > 0);
    assert_near(inner.total, call.total, 0);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, huge_densities_leave_the_odds_alone),
        TEST_ON(FAST_TARGETS, huge_logarithms_still_give_distributions),
        TEST_ON(EVERY_TARGET, a_score_that_overflows_is_not_impossible),
        TEST_ON(FAST_TARGETS | BEST_INSTRUCTION_SET, drift_below_the_boundary_tolerance),
        TEST_ON(FAST_TARGETS | FLOAT32_ONLY, rounding_that_builds_up),
        TEST_ON(FAST_TARGETS, many_patterns_of_missing_values),
        TEST_ON(ONCE, an_output_over_the_observations_is_refused),
        TEST_ON(FAST_TARGETS, a_callback_may_use_the_same_handles),
    };
    return RUN_TESTS(tests);
}
