/* Faults that need length to show: false agreement between chunks, drift, and impossible steps. */
#include "support/agreement.h"
#include "support/random.h"

static problem two_weak_states(double leave_0, double leave_1, int64_t rows) {
    const problem given =
        random_problem((recipe){.dynamics = IDENTITY, .states = 2, .width = 1}, &rows, 1);
    const double transitions[] = {1 - leave_0, leave_0, leave_1, 1 - leave_1};
    memcpy(given.model.transitions, transitions, sizeof transitions);
    rng random = {1};
    for (int64_t state = 0; state < 2; ++state) {
        given.model.emissions[state] = state == 0 ? -0.15 : 0.15;
        given.model.covariances[state] = 1;
    }
    for (int64_t row = 0; row < rows; ++row) {
        given.values[row] = given.model.emissions[3 * row / rows % 2] + random_normal(&random);
    }
    return given;
}

/** Inside the gap every chunk keeps its flat start, so neighbours agree and both are wrong. */
static void chunks_that_agree_and_are_both_wrong(const target *on) {
    const problem given = two_weak_states(1e-4, 1e-4, 30000);
    for (int64_t row = 3000; row < 24000; ++row) {
        given.values[row] = NAN;
    }
    assert_agrees(on, &given);
    force_number(on, "chunk_length", 1000);
    assert_agrees(on, &given);
    force_number(on, "warm_up", 200);
    const job_reports reports = assert_agrees(on, &given);
    assert_reports(reports, SMOOTH, report.reruns >= 20);
}

static void slow_mixing_across_a_long_gap(const target *on) {
    const problem given = two_weak_states(1e-6, 3e-6, 1000000);
    for (int64_t row = 100000; row < 900000; ++row) {
        given.values[row] = NAN;
    }
    const job_reports reports = assert_agrees(on, &given);
    assert_reports(reports, SMOOTH, report.precision == MARKOV_PRECISION_FLOAT64);
}

static void slow_mixing_with_a_weak_signal(const target *on) {
    const problem given = two_weak_states(1e-6, 3e-6, 1000000);
    given.model.emissions[0] = -0.002;
    given.model.emissions[1] = 0.002;
    const job_reports reports = assert_agrees(on, &given);
    assert_reports(reports, SMOOTH, report.precision == MARKOV_PRECISION_FLOAT64);
}

static void poisson_rates_near_a_million(const target *on) {
    const problem given = random_problem((recipe){.states = 3, .width = 1}, LENGTHS(20000, 3000));
    problem counts = given;
    counts.model.family = POISSON;
    for (int64_t state = 0; state < 3; ++state) {
        given.model.emissions[state] = 1e6 + 1e3 * given.model.emissions[state];
    }
    for (int64_t row = 0; row < given.rows; ++row) {
        given.values[row] = round(1e6 + 1e3 * given.values[row]);
    }
    assert_agrees(on, &counts);
}

/** Two states explain the outlier almost equally well, so its huge log-densities must be exact. */
static void outliers_in_a_long_sequence(const target *on) {
    static const double outliers[] = {12, 50, 1e3};
    for (int64_t i = 0; i < COUNT(outliers); ++i) {
        const problem given = random_problem((recipe){.states = 3, .width = 1}, LENGTHS(5000));
        for (int64_t state = 0; state < 3; ++state) {
            given.model.emissions[state] = state == 0 ? -1 : 1 + (double)state / outliers[i];
            given.model.covariances[state] = 1;
        }
        given.values[2500] = outliers[i];
        describe_case("an outlier at %g", outliers[i]);
        assert_agrees(on, &given);
    }
}

/** No state emits the last symbol. It is put at step 137 of sequence 1 and step 0 of sequence 4. */
static problem with_impossible_steps(int64_t states) {
    const recipe from = {.family = CATEGORICAL, .states = states, .width = 4};
    problem given = random_problem(from, LENGTHS(70, 300, 0, 45, 9));
    const double *emissions = given.model.emissions;
    given.model.width = 5;
    given.model.emissions = SCRATCH(double, 5 * states);
    for (int64_t i = 0; i < 4 * states; ++i) {
        given.model.emissions[i / 4 * 5 + i % 4] = emissions[i];
    }
    given.values[70 + 137] = 4;
    given.values[70 + 250] = 4;
    given.values[70 + 300 + 45] = 4;
    return given;
}

static void an_impossible_sequence_spoils_only_itself(const target *on) {
    const problem given = with_impossible_steps(3);
    if (on->backend != REFERENCE) {
        force_number(on, "chunk_length", 32);
    }
    for (job_kind job = FILTER; job <= VITERBI; ++job) {
        const outcome excused = run_job(job, on->engine, &given);
        assert_all_near(excused.impossible_steps, REALS(-1, 137, -1, -1, 0), 5, 0);
        assert_int_equal(excused.report.impossible_sequences, 2);
        for (int64_t i = 0; i < excused.output_count; ++i) {
            const int64_t row = job == VITERBI ? i : i / 3;
            const bool spoiled = (row >= 70 && row < 370) || row >= 415;
            assert_true(spoiled ==
                        (job == VITERBI ? excused.output[i] == -1 : isnan(excused.output[i]) != 0));
        }

        job_call call = prepare_job(job, on->engine, &given, (array_layout){0});
        call.each.impossible_steps = NULL;
        assert_fails(call_job(&call), MARKOV_ERROR_IMPOSSIBLE, "sequence 1", "step 137");
        assert_all_near(drain_buffer(&call.output), excused.output, excused.output_count, 0);
        assert_all_near(drain_buffer(&call.scores), excused.scores, 5, 0);
        assert_near(call.total, -INFINITY, 0);
    }
    job_call fit = prepare_job(EM_ROUND, on->engine, &given, (array_layout){0});
    assert_fails(call_job(&fit), MARKOV_ERROR_IMPOSSIBLE, "sequence 1", "step 137");
}

/** Sequence 1 leaves state 0 for good at step 40, and at step 137 only state 0 will do. A chunk
 * that starts from a guess sees nothing wrong. */
static problem with_a_forbidden_return(int64_t states) {
    const recipe from = {.family = LOG_LIKELIHOOD, .dynamics = LEFT_TO_RIGHT, .states = states};
    const problem given = random_problem(from, LENGTHS(70, 300, 0, 45));
    given.values[(70 + 40) * states] = -INFINITY;
    for (int64_t state = 1; state < states; ++state) {
        given.values[(70 + 137) * states + state] = -INFINITY;
    }
    return given;
}

static void impossible_steps_inside_chunks(const target *on) {
    static const char *const settings[][2] = {{"auto", "auto"}, {"32", "auto"}, {"32", "3"}};
    for (int i = 0; i < SHAPE_CASE_COUNT; ++i) {
        const shape_case forced = shape_cases[i];
        force(on, "shape", forced.shape);
        for (int64_t j = 0; j < 2 * COUNT(settings); ++j) {
            force(on, "chunk_length", settings[j / 2][0]);
            force(on, "warm_up", settings[j / 2][1]);
            const problem given = j % 2 ? with_a_forbidden_return(forced.states)
                                        : with_impossible_steps(forced.states);
            if (is_affordable(on, given.model.family, forced.states, forced.shape)) {
                assert_agrees(on, &given);
                assert_near(run_job(SCORE, on->engine, &given).impossible_steps[1], 137, 0);
            }
        }
    }
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(FAST_TARGETS, chunks_that_agree_and_are_both_wrong),
        TEST_ON(FAST_TARGETS | BULKY, slow_mixing_across_a_long_gap),
        TEST_ON(FAST_TARGETS | BULKY, slow_mixing_with_a_weak_signal),
        TEST_ON(FAST_TARGETS, poisson_rates_near_a_million),
        TEST_ON(FAST_TARGETS, outliers_in_a_long_sequence),
        TEST_ON(EVERY_TARGET, an_impossible_sequence_spoils_only_itself),
        TEST_ON(FAST_TARGETS, impossible_steps_inside_chunks),
    };
    return RUN_TESTS(tests);
}
