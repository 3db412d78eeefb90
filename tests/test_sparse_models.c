/* Making, changing, saving, sampling and fitting models with sparse transitions. */
#include "support/fitting.h"
#include "support/generate.h"
#include "support/sparse.h"

static double small_initial[] = {1, 0, 0};
static double small_transitions[] = {.25, .75, 0, 0, 0, 1, .5, .125, .375};
static double small_rates[] = {1, 4, 9};
static const hmm small = {POISSON, 3, 1, small_initial, small_transitions, small_rates, NULL};

static void assert_same_matrix(const sparse_matrix *a, const sparse_matrix *b, double tolerance) {
    assert_int_equal(a->entries, b->entries);
    assert_memory_equal(a->starts, b->starts, (size_t)(a->states + 1) * sizeof *a->starts);
    assert_memory_equal(a->targets, b->targets, (size_t)a->entries * sizeof *a->targets);
    assert_all_near(a->values, b->values, a->entries, tolerance);
}

static markov_status try_set(const markov_model *model, markov_parameter parameter) {
    markov_model *changed = NULL;
    const markov_status status = markov_model_set(model, &parameter, 1, &changed);
    markov_model_destroy(changed);
    return status;
}

static void bad_rows_are_refused_with_their_place(const target *on) {
    const struct {
        const char *name;
        double *values;
        int64_t count;
        const char *message;
    } cases[] = {
        {"transition_starts", REALS(1, 2, 3, 6), 4, "transition_starts[0] is 1, but must be 0"},
        {"transition_starts", REALS(0, 2, 3, 5), 4, "transition_starts[3] is 5, but must be 6"},
        {"transition_starts", REALS(0, 2, 2, 6), 4, "[2] is 2, after 2, so row 1 is empty"},
        {"transition_starts", REALS(0, 3, 2, 6), 4, "[2] is 2, after 3, so row 1 is empty"},
        {"transition_starts", REALS(0, 9, 3, 6), 4, "transition_starts[1] is 9"},
        {"transition_starts", REALS(0), 1, "transition_starts has 1 entries"},
        {"transition_targets", REALS(1, 0, 2, 0, 1, 2), 6,
         "[1] is 0, after 1, but the targets of row 0"},
        {"transition_targets", REALS(0, 1, 2, 0, 2, 2), 6,
         "[5] is 2, after 2, but the targets of row 2"},
        {"transition_targets", REALS(0, 1, 3, 0, 1, 2), 6,
         "[2] is 3, but must be a whole number from 0 to 2"},
        {"transition_targets", REALS(-1, 1, 2, 0, 1, 2), 6, "transition_targets[0] is -1"},
        {"transition_targets", REALS(0, .5, 2, 0, 1, 2), 6, "transition_targets[1] is 0.5"},
        {"transition_targets", REALS(0, NAN, 2, 0, 1, 2), 6, "transition_targets[1]"},
        {"transitions", REALS(.5, .5, 1, .5, .5), 5, "each of the 6 entries"},
        {"transitions", REALS(.5, .5, .9, .5, .5, 0), 6, "row 1 of transitions sums to 0.9"},
        {"transitions", REALS(.5, .5, 1, 1, .5, -.5), 6, "transitions[5] is -0.5"},
        {"transitions", REALS(.5, .5, NAN, .5, .5, 0), 6, "transitions[2]"}};
    const markov_model *model = create_sparse_model(on->engine, &small);
    for (int64_t i = 0; i < COUNT(cases); ++i) {
        const markov_array values = markov_vector(cases[i].values, MARKOV_FLOAT64, cases[i].count);
        assert_invalid(try_set(model, (markov_parameter){cases[i].name, values}), cases[i].message);
    }
    const sparse_matrix matrix = compressed(&small);
    assert_invalid(try_set(create_model(on->engine, &small), sparse_parameters(&matrix)[1]),
                   "\"transition_targets\" is missing");
}

static void strided_float32_weights_are_normalised(const target *on) {
    const sparse_matrix matrix = compressed(&small);
    markov_parameter *parameters = sparse_parameters(&matrix);
    const float weights[] = {1, -1, 3, -1, 7, -1, 4, -1, 1, -1, 3};
    parameters[0].values = markov_vector(weights, MARKOV_FLOAT32, matrix.entries);
    parameters[0].values.strides[0] = 2 * sizeof(float);
    SIZED(markov_model_spec, spec);
    spec.family = "likelihood";
    spec.parameters = parameters;
    spec.parameter_count = SPARSE_PARAMETER_COUNT;
    spec.normalise = 1;
    markov_model *model = NULL;
    assert_ok(markov_model_create(on->engine, &spec, &model));
    const sparse_matrix read = read_sparse_matrix(scratch_model(model));
    assert_same_matrix(&read, &matrix, 0);
}

static void a_model_describes_and_saves_only_its_entries(const target *on) {
    const sparse_matrix matrix = compressed(&small);
    const markov_model *model = create_sparse_model(on->engine, &small);
    SIZED(markov_model_info, info);
    assert_ok(markov_model_describe(model, &info));
    assert_int_equal(info.parameter_count, 5);
    assert_int_equal(info.free_parameters, 2 + (6 - 3) + 3);

    const char *json = NULL;
    assert_ok(markov_model_to_json(model, &json));
    assert_non_null(strstr(json, "\"transitions\": [0.25, 0.75, 1, 0.5, 0.125, 0.375]"));
    assert_non_null(strstr(json, "\"transition_starts\": [0, 2, 3, 6]"));
    markov_model *loaded = NULL;
    assert_ok(markov_model_from_json(on->engine, json, &loaded));
    const sparse_matrix read = read_sparse_matrix(scratch_model(loaded));
    assert_same_matrix(&read, &matrix, 0);
}

static void setting_keeps_makes_or_ends_sparsity(const target *on) {
    const sparse_matrix matrix = compressed(&small);
    markov_model *model = NULL;
    assert_ok(markov_model_set(create_model(on->engine, &small), sparse_parameters(&matrix),
                               SPARSE_PARAMETER_COUNT, &model));
    const markov_parameter rates = {"rates", markov_vector(REALS(2, 3, 5), MARKOV_FLOAT64, 3)};
    assert_ok(markov_model_set(scratch_model(model), &rates, 1, &model));
    const sparse_matrix read = read_sparse_matrix(scratch_model(model));
    assert_same_matrix(&read, &matrix, 0);
    assert_all_near(read_model(densified(model), &small).transitions, small.transitions, 9, 0);
}

static void samples_are_those_of_the_dense_model(const target *on) {
    enum { ROWS = 2000 };
    const hmm model =
        random_problem((recipe){.dynamics = WITH_ZEROS, .states = 9}, LENGTHS(0)).model;
    const markov_model *handles[] = {create_model(on->engine, &model),
                                     create_sparse_model(on->engine, &model)};
    double *values[2];
    for (int i = 0; i < 2; ++i) {
        values[i] = SCRATCH(double, ROWS *model.width);
        const markov_array output = markov_matrix(values[i], MARKOV_FLOAT64, ROWS, model.width);
        assert_ok(markov_sample(handles[i], NULL, &output, NULL));
    }
    assert_all_near(values[1], values[0], ROWS * model.width, 0);
}

static markov_status try_sparse_fit(const target *on, const problem *given,
                                    markov_fit_options options, fitted *result) {
    const markov_observations observations = observations_of(given);
    options.start = create_sparse_model(on->engine, &given->model);
    *result = (fitted){.report.struct_size = sizeof result->report};
    return markov_fit(on->engine, &observations, 0, &options, &result->handle, &result->report,
                      NULL);
}

/** The dense fit keeps its zeros too, and gives pseudo-counts to the other transitions alone. */
static void a_fit_stays_sparse_and_goes_as_the_dense_one(const target *on) {
    const problem given = random_problem((recipe){.dynamics = WITH_ZEROS, .states = 6, .signal = 2},
                                         LENGTHS(300, 200));
    const markov_parameter priors[] = {{"transitions", markov_vector(REALS(2), MARKOV_FLOAT64, 1)},
                                       {"stickiness", markov_vector(REALS(9), MARKOV_FLOAT64, 1)}};
    const markov_fit_options options =
        FIT_OPTIONS(.max_rounds = 8, .tolerance = -1, .priors = priors, .prior_count = 2);
    const fitted dense = fit_onwards(reference_engine(), &given, options);
    fitted sparse;
    assert_ok(try_sparse_fit(on, &given, options, &sparse));
    const sparse_matrix before = compressed(&given.model);
    const sparse_matrix after = read_sparse_matrix(scratch_model(sparse.handle));
    const sparse_matrix right = compressed(&dense.model);
    assert_same_matrix(&after, &before, 1);
    assert_same_matrix(&after, &right, probability_tolerance(on));
    assert_near(sparse.report.log_likelihood, dense.report.log_likelihood,
                score_tolerance(on, dense.report.log_likelihood, given.rows));
    assert_int_equal(dense.report.free_parameters - sparse.report.free_parameters,
                     36 - before.entries);
}

static void an_entry_that_is_zero_stays_zero(const target *on) {
    const sparse_matrix matrix = compressed(&small);
    matrix.values[3] = 0;
    matrix.values[4] = 0.625;
    markov_model *model = NULL;
    assert_ok(try_sparse_model(on->engine, &small, &matrix, &model));
    const problem given = {.model = small, .values = REALS(1, 4, 9, 1, 0, 4, 8, 3), .rows = 8};
    const markov_observations observations = observations_of(&given);
    const markov_fit_options options = FIT_OPTIONS(.start = model, .max_rounds = 2);
    assert_ok(markov_fit(on->engine, &observations, 0, &options, &model, NULL, NULL));
    const sparse_matrix after = read_sparse_matrix(scratch_model(model));
    assert_same_matrix(&after, &matrix, 1);
    assert_near(after.values[3], 0, 0);
}

static void a_stationary_start_is_refused(const target *on) {
    const problem given = {.model = small, .values = REALS(1, 4, 9), .rows = 3};
    fitted result;
    assert_fails(
        try_sparse_fit(on, &given, FIT_OPTIONS(.initial = MARKOV_INITIAL_STATIONARY), &result),
        MARKOV_ERROR_UNSUPPORTED, "stationary", "sparse");
}

static void transitions_cannot_be_sparse_and_vary(const target *on) {
    markov_array slopes = markov_matrix(SCRATCH(double, 9), MARKOV_FLOAT64, 1, 3);
    slopes.rank = 3;
    slopes.shape[2] = 3;
    assert_fails(try_set(create_sparse_model(on->engine, &small),
                         (markov_parameter){"transition_slopes", slopes}),
                 MARKOV_ERROR_UNSUPPORTED, "transition_slopes", "sparse");
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, bad_rows_are_refused_with_their_place),
        TEST_ON(ONCE, strided_float32_weights_are_normalised),
        TEST_ON(ONCE, a_model_describes_and_saves_only_its_entries),
        TEST_ON(ONCE, setting_keeps_makes_or_ends_sparsity),
        TEST_ON(ONCE, samples_are_those_of_the_dense_model),
        TEST_ON(REFERENCE | CPU | FLOAT64_ONLY, a_fit_stays_sparse_and_goes_as_the_dense_one),
        TEST_ON(REFERENCE | CPU, an_entry_that_is_zero_stays_zero),
        TEST_ON(ONCE, a_stationary_start_is_refused),
        TEST_ON(ONCE, transitions_cannot_be_sparse_and_vary),
    };
    return RUN_TESTS(tests);
}
