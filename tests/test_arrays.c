/* Every element type and memory order, in and out, and data handles. */
#include "support/agreement.h"

static void round_to_float32(const problem *given) {
    for (int64_t i = 0; i < given->rows * column_count(&given->model); ++i) {
        given->values[i] = (float)given->values[i];
    }
}

static void check_orders(const target *on, recipe from) {
    static const markov_type path_types[ORDER_COUNT] = {MARKOV_INT64, MARKOV_INT32, MARKOV_INT16,
                                                        MARKOV_INT8};
    const problem given = random_problem(from, LENGTHS(60, 0, 1, 35));
    round_to_float32(&given);
    for (int i = 0; i < 2 * ORDER_COUNT; ++i) {
        const bool narrow = i >= ORDER_COUNT;
        assert_agrees_as(
            on, &given,
            (array_layout){.input_type = narrow ? MARKOV_FLOAT32 : MARKOV_FLOAT64,
                           .input_order = i % ORDER_COUNT,
                           .probability_type = narrow ? MARKOV_FLOAT32 : MARKOV_FLOAT64,
                           .path_type = path_types[(i + narrow) % ORDER_COUNT],
                           .output_order = i % ORDER_COUNT});
    }
}

static void memory_orders_of_each_family(const target *on) {
    for (emission_family family = 0; family < FAMILY_COUNT; ++family) {
        check_orders(on, (recipe){.family = family, .states = 3, .missing = true});
    }
}

static void memory_orders_in_each_shape(const target *on) {
    for (int i = 0; i < SHAPE_CASE_COUNT; ++i) {
        const shape_case forced = shape_cases[i];
        force(on, "shape", forced.shape);
        check_orders(on, (recipe){.family = GAUSSIAN_DIAG, .states = forced.states});
        if (is_affordable(on, LOG_LIKELIHOOD, forced.states, forced.shape)) {
            check_orders(on, (recipe){.family = LOG_LIKELIHOOD, .states = forced.states});
        }
    }
}

static void integer_inputs_and_missing_codes(const target *on) {
    static const emission_family families[] = {GAUSSIAN_DIAG, POISSON, CATEGORICAL};
    for (int64_t i = 0; i < COUNT(families); ++i) {
        for (int missing = 0; missing <= 1; ++missing) {
            const problem given = random_problem(
                (recipe){.family = families[i], .states = 3, .missing = missing}, LENGTHS(90, 41));
            for (int64_t j = 0; j < given.rows * column_count(&given.model); ++j) {
                given.values[j] = fabs(round(given.values[j]));
            }
            for (markov_type type = MARKOV_FLOAT64; type <= MARKOV_UINT8; ++type) {
                const int64_t code = type == MARKOV_UINT8 ? 255 : -1;
                array_layout layout = {.input_type = type, .missing_code = missing ? code : 0};
                assert_agrees_as(on, &given, layout);
                layout.input_order = SLICED;
                layout.in_data_handle = type % 2 == 0;
                assert_agrees_as(on, &given, layout);
            }
        }
    }
}

static void a_missing_code_is_rounded_as_the_values_were(const target *on) {
    const hmm standard = blank_hmm(GAUSSIAN_DIAG, 1, 1);
    standard.initial[0] = standard.transitions[0] = standard.covariances[0] = 1;
    const markov_model *model = create_model(on->engine, &standard);
    const float narrow[] = {1, -999.9F};
    const double wide[] = {1, -999.9};
    for (int i = 0; i < 2; ++i) {
        const markov_observations series = {.struct_size = sizeof series,
                                            .values = i ? markov_vector(narrow, MARKOV_FLOAT32, 2)
                                                        : markov_vector(wide, MARKOV_FLOAT64, 2),
                                            .has_missing_code = 1,
                                            .missing_code = -999.9};
        double score = 0;
        assert_ok(markov_score(model, &series, NULL, &score, NULL, NULL));
        assert_near(score, -(1 + log(2 * M_PI)) / 2, score_tolerance(on, score, 2));
    }
}

static void data_handles_of_each_family(const target *on) {
    static const int64_t sizes[] = {3, 17, 130};
    for (int64_t i = 0; i < COUNT(sizes); ++i) {
        for (emission_family family = 0; family < FAMILY_COUNT; ++family) {
            if (!is_affordable(on, family, sizes[i], "auto")) {
                continue;
            }
            const problem given =
                random_problem((recipe){.family = family, .states = sizes[i], .missing = true},
                               LENGTHS(1500 / sizes[i], 0, 7));
            round_to_float32(&given);
            assert_agrees_as(on, &given, (array_layout){.in_data_handle = true});
            assert_agrees_as(on, &given,
                             (array_layout){.input_type = MARKOV_FLOAT32,
                                            .input_order = FORTRAN_ORDER,
                                            .in_data_handle = true});
        }
    }
}

/** Whatever a handle keeps from one call must not leak into the next. */
static void one_data_handle_serves_many_models(const target *on) {
    static const emission_family families[] = {CATEGORICAL, GAUSSIAN_DIAG, POISSON, CATEGORICAL};
    problem given =
        random_problem((recipe){.family = CATEGORICAL, .states = 3}, LENGTHS(400, 0, 100));
    const markov_observations in_handle =
        prepare_job(SCORE, on->engine, &given, (array_layout){.in_data_handle = true}).observations;
    SIZED(markov_data_info, info);
    assert_ok(markov_data_describe(in_handle.data, &info));
    assert_true(info.rows == 500 && info.columns == 1 && info.sequences == 3);
    for (int64_t i = 0; i < COUNT(families); ++i) {
        const recipe from = {.family = families[i],
                             .states = 2 + i % 3,
                             .seed = (uint64_t)i,
                             .width = families[i] == CATEGORICAL ? 5 + i : 1};
        given.model = random_problem(from, LENGTHS(0)).model;
        const double right = run_job(SCORE, reference_engine(), &given).total;
        double score = 0;
        assert_ok(markov_score(create_model(on->engine, &given.model), &in_handle, NULL, &score,
                               NULL, NULL));
        assert_near(score, right, score_tolerance(on, right, given.rows));
    }
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, memory_orders_of_each_family),
        TEST_ON(FAST_TARGETS, memory_orders_in_each_shape),
        TEST_ON(EVERY_TARGET, integer_inputs_and_missing_codes),
        TEST_ON(EVERY_TARGET, a_missing_code_is_rounded_as_the_values_were),
        TEST_ON(EVERY_TARGET, data_handles_of_each_family),
        TEST_ON(EVERY_TARGET, one_data_handle_serves_many_models),
    };
    return RUN_TESTS(tests);
}
