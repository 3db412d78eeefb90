/* Forces each shape, re-runs, the wide-range path and streaming, and reads in the report that they
 * ran. The report of a fit describes a pass with the new model, so less is asked of it. */
#include "support/agreement.h"

enum { CHUNK_LENGTH = 32 };

/** Forces shape case `i`, and gives a recipe for it. */
static recipe force_shape(const target *on, int i, model_dynamics dynamics) {
    force(on, "shape", shape_cases[i].shape);
    return (recipe){.dynamics = dynamics, .states = shape_cases[i].states, .seed = (uint64_t)i};
}

static job_reports check_in_shape(const target *on, int i, const problem *given) {
    const job_reports reports = assert_agrees(on, given);
    for (job_kind job = SCORE; job < JOB_COUNT; ++job) {
        assert_that(strcmp(reports.of[job].shape, shape_cases[i].shape) == 0,
                    "%s ran in shape \"%s\", not %s", job_label(job), reports.of[job].shape,
                    shape_cases[i].shape);
    }
    return reports;
}

static void each_family_in_each_shape_keeps_its_precision(const target *on) {
    for (int i = 0; i < SHAPE_CASE_COUNT; ++i) {
        recipe from = force_shape(on, i, STICKY);
        for (from.family = 0; from.family < FAMILY_COUNT; ++from.family) {
            if (is_affordable(on, from.family, from.states, shape_cases[i].shape)) {
                const problem given = random_problem(from, LENGTHS(150, 0, 170, 1, 160, 140));
                const job_reports reports = check_in_shape(on, i, &given);
                assert_reports(reports, from.states <= 4 ? EM_ROUND : VITERBI,
                               report.precision == (int32_t)on->precision);
                assert_reports(reports, VITERBI, report.wide_range_lanes == 0);
            }
        }
    }
}

static void each_shape_with_one_and_many_lanes(const target *on) {
    for (int i = 0; i < SHAPE_CASE_COUNT; ++i) {
        recipe from = force_shape(on, i, WITH_ZEROS);
        from.missing = true;
        const problem one = random_problem(from, LENGTHS(101));
        check_in_shape(on, i, &one);
        const problem many = random_problem(from, random_lengths(1, 67, 20), 67);
        check_in_shape(on, i, &many);
    }
}

static void a_shape_refuses_more_states_than_it_holds(const target *on) {
    static const shape_case too_large[] = {{"narrow", 17}, {"medium", 129}};
    for (int64_t i = 0; i < COUNT(too_large); ++i) {
        force(on, "shape", too_large[i].shape);
        const problem given = random_problem((recipe){.states = too_large[i].states}, LENGTHS(5));
        job_call call = prepare_job(SMOOTH, on->engine, &given, (array_layout){0});
        assert_fails(call_job(&call), MARKOV_ERROR_UNSUPPORTED, too_large[i].shape);
        assert_outputs_untouched(&call);
    }
}

static void chunks_stand_after_a_long_warm_up(const target *on) {
    force_number(on, "chunk_length", 128);
    force_number(on, "warm_up", 100);
    for (int i = 0; i < SHAPE_CASE_COUNT; ++i) {
        const problem given = random_problem(force_shape(on, i, DENSE), LENGTHS(1000));
        const job_reports reports = check_in_shape(on, i, &given);
        assert_reports(reports, VITERBI, report.chunks >= 8 && report.warm_up == 100);
        assert_reports(reports, VITERBI, report.reruns == 0);
    }
}

static void chunks_run_again_after_a_short_warm_up(const target *on) {
    static const model_dynamics kinds[] = {STICKY, SLOW, PERIODIC, LEFT_TO_RIGHT, IDENTITY};
    force_number(on, "chunk_length", CHUNK_LENGTH);
    force_number(on, "warm_up", 1);
    for (int i = 0; i < SHAPE_CASE_COUNT; ++i) {
        for (int64_t j = 0; j < COUNT(kinds); ++j) {
            recipe from = force_shape(on, i, kinds[j]);
            from.signal = 0.3;
            const problem given = random_problem(from, LENGTHS(225, 0, 32, 33, 95));
            const job_reports reports = check_in_shape(on, i, &given);
            assert_reports(reports, EM_ROUND, report.chunks >= 8 + 1 + 2 + 3);
            assert_reports(reports, VITERBI, report.reruns > 0 && report.warm_up == 1);
        }
    }
}

static void chunks_of_any_length(const target *on) {
    static const int64_t settings[][2] = {{1, 1}, {2, 5}, {7, 3}, {7, 40}, {33, 12}};
    for (int i = 0; i < SHAPE_CASE_COUNT; ++i) {
        recipe from = force_shape(on, i, WITH_ZEROS);
        from.missing = true;
        const problem given = random_problem(from, LENGTHS(67, 1, 0, 22));
        for (int64_t j = 0; j < COUNT(settings); ++j) {
            force_number(on, "chunk_length", settings[j][0]);
            force_number(on, "warm_up", settings[j][1]);
            const job_reports reports = check_in_shape(on, i, &given);
            assert_reports(reports, EM_ROUND, report.chunks * settings[j][0] >= given.rows);
        }
    }
}

static void each_family_runs_again(const target *on) {
    force_number(on, "chunk_length", CHUNK_LENGTH);
    force_number(on, "warm_up", 2);
    for (emission_family family = 0; family < FAMILY_COUNT; ++family) {
        const problem given =
            random_problem((recipe){.family = family, .states = 4, .signal = 0.3, .missing = true},
                           LENGTHS(700, 99));
        const job_reports reports = assert_agrees(on, &given);
        assert_reports(reports, VITERBI, report.reruns > 0);
    }
}

static void models_that_never_forget_run_chunks_in_order(const target *on) {
    force_number(on, "chunk_length", CHUNK_LENGTH);
    for (int i = 0; i < SHAPE_CASE_COUNT; ++i) {
        for (model_dynamics dynamics = LEFT_TO_RIGHT; dynamics <= IDENTITY; ++dynamics) {
            const problem given = random_problem(force_shape(on, i, dynamics), LENGTHS(300, 50));
            const job_reports reports = check_in_shape(on, i, &given);
            assert_reports(reports, VITERBI, report.chunks >= 10 + 2);
            assert_reports(reports, VITERBI, report.warm_up == 0 && report.reruns == 0);
        }
    }
}

/** In sequence 1, state 1 falls some 1e-1000 behind state 0 and then wins. */
static problem comeback(recipe from) {
    const problem given = random_problem(from, LENGTHS(9, 120, 30));
    const hmm *model = &given.model;
    for (int64_t i = 0; i < 2 * model->width; ++i) {
        model->emissions[i] = i < model->width ? -4 : 4;
        model->covariances[i] = 1;
    }
    for (int64_t i = 9 * model->width; i < 129 * model->width; ++i) {
        given.values[i] = given.values[i] / 4 + (i < 49 * model->width ? -4 : 4);
    }
    return given;
}

static void lost_states_take_the_wide_range_path(const target *on) {
    static const char *const settings[][2] = {{"auto", "auto"}, {"32", "auto"}, {"32", "4"}};
    for (int i = 0; i < SHAPE_CASE_COUNT; ++i) {
        for (int64_t j = 0; j < 2 * COUNT(settings); ++j) {
            force(on, "chunk_length", settings[j / 2][0]);
            force(on, "warm_up", settings[j / 2][1]);
            const problem given = comeback(force_shape(on, i, j % 2 ? IDENTITY : LEFT_TO_RIGHT));
            const job_reports reports = check_in_shape(on, i, &given);
            assert_reports(reports, SMOOTH, report.wide_range_lanes > 0);
            assert_int_equal(reports.of[VITERBI].wide_range_lanes, 0);
        }
    }
}

static void each_family_takes_the_wide_range_path(const target *on) {
    for (emission_family family = 0; family < FAMILY_COUNT; ++family) {
        const problem given = random_problem(
            (recipe){.family = family, .dynamics = LEFT_TO_RIGHT, .states = 4, .missing = true},
            LENGTHS(12000, 10));
        const job_reports reports = assert_agrees(on, &given);
        assert_reports(reports, SMOOTH, report.wide_range_lanes > 0);
    }
}

/** Keeps only the moves by some distances, around a ring if `wraps`. */
static void keep_diagonals(const hmm *model, int64_t back, int64_t ahead, bool wraps) {
    const int64_t states = model->states;
    for (int64_t from = 0; from < states; ++from) {
        double *row = model->transitions + from * states;
        double total = 0;
        for (int64_t to = 0; to < states; ++to) {
            const int64_t distance =
                wraps ? (to - from + states + back) % states - back : to - from;
            row[to] = distance >= -back && distance <= ahead ? row[to] : 0;
            total += row[to];
        }
        for (int64_t to = 0; to < states; ++to) {
            row[to] /= total;
        }
    }
}

/** The data jumps about, so with a strong signal states fall far behind. With a weak one, on a
 * ring, none does. */
static void banded_matrices_in_either_range(const target *on) {
    static const int64_t bands[][4] = {{37, 0, 2, 0}, {37, 2, 3, 1}, {27, 0, 1, 1}, {70, 7, 8, 0}};
    for (int64_t i = 0; i < 2 * COUNT(bands); ++i) {
        const int64_t *band = bands[i / 2];
        const recipe from = {.dynamics = DENSE, .states = band[0], .signal = i % 2 ? 30 : 0.3};
        const problem given = random_problem(from, LENGTHS(301));
        keep_diagonals(&given.model, band[1], band[2], band[3]);
        const job_reports reports = assert_agrees(on, &given);
        if (i % 2 == 1 || band[3]) {
            assert_reports(reports, SMOOTH, (report.wide_range_lanes > 0) == (i % 2 == 1));
        }
    }
}

/** The only way to the second observation is one transition, which is tiny but not zero. */
static void a_matrix_without_zeros_is_guarded_if_it_nears_the_floor(const target *on) {
    static const double sizes[] = {1e-100, 1e-150, 1e-320};
    for (int64_t i = 0; i < COUNT(sizes); ++i) {
        const hmm model = {LOG_LIKELIHOOD, 2,   2, REALS(.5, .5), REALS(1, sizes[i], .5, .5),
                           NULL,           NULL};
        const problem given = {
            .model = model, .values = REALS(0, -2000, -2000, 0, 0, -1), .rows = 3};
        const job_reports reports = assert_agrees(on, &given);
        assert_reports(reports, SMOOTH, (report.wide_range_lanes > 0) == (i > 0));
    }
}

static void likelihoods_of_any_size(const target *on) {
    const problem given = random_problem((recipe){.family = LIKELIHOOD, .states = 11}, LENGTHS(70));
    static const double scales[] = {1, 1e-315, 1e300, 1e-200};
    for (int64_t i = 0; i < given.rows * 11; ++i) {
        given.values[i] = i % 13 == 0 ? 0 : given.values[i] * scales[i / 11 % COUNT(scales)];
    }
    assert_agrees(on, &given);
}

/** Like the benchmarks "long" and "fleet", whose true state is redrawn every 10 steps. */
static problem benchmark_like(int64_t states, int64_t width, int64_t sequences, int64_t steps) {
    int64_t *lengths = SCRATCH(int64_t, (sequences * steps / 10));
    for (int64_t i = 0; i < sequences * steps / 10; ++i) {
        lengths[i] = 10;
    }
    const recipe from = {.dynamics = IDENTITY, .states = states, .width = width, .signal = 2};
    problem given = random_problem(from, lengths, sequences * steps / 10);
    given.model.transitions =
        random_problem((recipe){.states = states}, LENGTHS(0)).model.transitions;
    for (int64_t i = 0; i < states * width; ++i) {
        given.model.covariances[i] = 1;
    }
    for (int64_t i = 0; i < sequences; ++i) {
        lengths[i] = steps;
    }
    given.lengths = lengths;
    given.sequences = sequences;
    describe_case("%lld sequences of %lld steps", (long long)sequences, (long long)steps);
    return given;
}

static void long_and_fleet_stay_on_the_fast_path(const target *on) {
    const problem one_long = benchmark_like(4, 1, 1, 200000);
    job_reports reports = assert_agrees(on, &one_long);
    assert_reports(reports, EM_ROUND, strcmp(report.shape, "narrow") == 0 && report.chunks > 1);
    assert_reports(reports, EM_ROUND, report.wide_range_lanes == 0);
    assert_reports(reports, EM_ROUND, report.precision == (int32_t)on->precision);

    const problem fleet = benchmark_like(32, 4, 16, 1000);
    reports = assert_agrees(on, &fleet);
    assert_reports(reports, EM_ROUND, strcmp(report.shape, "medium") == 0);
    assert_reports(reports, EM_ROUND, report.wide_range_lanes == 0);
    assert_reports(reports, EM_ROUND, report.precision == (int32_t)on->precision);
}

static void input_larger_than_device_memory_is_streamed(const target *on) {
    enum { BUDGET = 1 << 17, FOR_THE_MODEL = 1 << 16 };
    target own = *on;
    own.engine = scratch_engine(new_engine(on, 0));
    force_number(&own, "device_memory", BUDGET);
    for (int i = 0; i < 2 * SHAPE_CASE_COUNT; ++i) {
        recipe from = force_shape(&own, i / 2, STICKY);
        from.width = 16;
        from.signal = 0.3;
        const problem given = i % 2 ? random_problem(from, random_lengths(2, 90, 100), 90)
                                    : random_problem(from, LENGTHS(4500));
        assert_true(given.rows * from.width * (int64_t)sizeof(float) > BUDGET + FOR_THE_MODEL);
        if (i == 0) {
            int64_t held = 0;
            run_job(SMOOTH, own.engine, &given);
            assert_ok(markov_engine_device_memory(own.engine, &held));
            assert_in_range(held, 0, BUDGET + FOR_THE_MODEL);
        }
        const job_reports reports = check_in_shape(&own, i / 2, &given);
        assert_reports(reports, EM_ROUND, report.chunks > 1);
    }
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(FAST_TARGETS, each_family_in_each_shape_keeps_its_precision),
        TEST_ON(FAST_TARGETS, each_shape_with_one_and_many_lanes),
        TEST_ON(FAST_TARGETS, a_shape_refuses_more_states_than_it_holds),
        TEST_ON(FAST_TARGETS, chunks_stand_after_a_long_warm_up),
        TEST_ON(FAST_TARGETS, chunks_run_again_after_a_short_warm_up),
        TEST_ON(FAST_TARGETS, chunks_of_any_length),
        TEST_ON(FAST_TARGETS, each_family_runs_again),
        TEST_ON(FAST_TARGETS, models_that_never_forget_run_chunks_in_order),
        TEST_ON(FAST_TARGETS, lost_states_take_the_wide_range_path),
        TEST_ON(FAST_TARGETS, each_family_takes_the_wide_range_path),
        TEST_ON(CPU, banded_matrices_in_either_range),
        TEST_ON(CPU, a_matrix_without_zeros_is_guarded_if_it_nears_the_floor),
        TEST_ON(CPU, likelihoods_of_any_size),
        TEST_ON(FAST_TARGETS, long_and_fleet_stay_on_the_fast_path),
        TEST_ON(OPENCL, input_larger_than_device_memory_is_streamed),
    };
    return RUN_TESTS(tests);
}
