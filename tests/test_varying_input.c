/* What models with time-varying transitions accept, refuse, describe and save. */
#include "support/varying.h"

static varying small_problem(bool chooses) {
    static const int64_t lengths[] = {3, 4};
    return random_varying(
        (varying_recipe){.states = 2, .matrices = chooses ? 3 : 0, .covariates = chooses ? 0 : 2},
        lengths, COUNT(lengths));
}

static markov_status score(const markov_model *model, markov_observations input) {
    return markov_score(model, &input, NULL, NULL, NULL, NULL);
}

static markov_status fit(const target *on, markov_observations input, markov_fit_options options) {
    markov_model *model = NULL;
    return markov_fit(on->engine, &input, 2, &options, &model, NULL, NULL);
}

static void bad_covariates_are_named(const target *on) {
    const varying logit = small_problem(false);
    const markov_model *model = varying_model(on->engine, &logit);
    markov_observations input = varying_observations(&logit);
    logit.inputs[11] = NAN;
    assert_invalid(score(model, input), "covariates[5][1] (sequence 1, step 2) is NaN");
    logit.inputs[11] = 1e299;
    logit.slopes[5] = 1e20;
    assert_invalid(score(varying_model(on->engine, &logit), input), "covariates[5][1]",
                   "overflows");
    const markov_array short_one = markov_matrix(logit.inputs, MARKOV_FLOAT64, 6, 2);
    input.covariates = &short_one;
    assert_invalid(score(model, input), "6 x 2", "7 rows");
    input.covariates = NULL;
    assert_invalid(score(model, input), "2 columns", "none were given");
    const markov_array values = markov_vector(logit.values, MARKOV_FLOAT64, logit.rows);
    assert_invalid(markov_sample(model, NULL, &values, NULL), "none were given");

    const varying choice = small_problem(true);
    assert_invalid(score(model, varying_observations(&choice)), "2 columns", "they have 1");
    for (int i = 0; i < 3; ++i) {
        choice.inputs[4] = REALS(-1, 3, 0.5)[i];
        assert_invalid(score(varying_model(on->engine, &choice), varying_observations(&choice)),
                       "covariates[4][0] (sequence 1, step 1)", "from 0 to 2");
    }
}

static void a_data_handle_copies_its_covariates(const target *on) {
    const varying given = small_problem(true);
    int8_t choices[] = {99, 2, 0, -1, 1, 1, 2};
    for (int64_t row = 0; row < given.rows; ++row) {
        given.inputs[row] = choices[row];
    }
    const markov_array covariates = markov_vector(choices, MARKOV_INT8, given.rows);
    markov_observations input = varying_observations(&given);
    input.covariates = &covariates;
    markov_data *data = NULL;
    assert_ok(markov_data_create(on->engine, &input, &data));
    memset(choices, 0, sizeof choices);
    SIZED(markov_data_info, info);
    assert_ok(markov_data_describe(scratch_data(data), &info));
    assert_int_equal(info.covariates, 1);
    input = (markov_observations){.struct_size = sizeof input, .data = data};
    const markov_model *model = varying_model(on->engine, &given);
    double total = 0;
    assert_ok(markov_score(model, &input, NULL, &total, NULL, NULL));
    assert_near(total, varying_score(on->engine, &given), 0);
    input.covariates = &covariates;
    assert_invalid(score(model, input), "observations.data is set", "covariates");
}

static void bad_models_are_named(const target *on) {
    markov_model *model = NULL;
    varying given = small_problem(false);
    given.slopes[7] = 0.5;
    markov_model_spec spec = varying_spec(&given);
    assert_invalid(markov_model_create(on->engine, &spec, &model), "transition_slopes[1][1][1]",
                   "reference category");
    given = small_problem(true);
    spec = varying_spec(&given);
    spec.parameter_count += 1;
    assert_invalid(markov_model_create(on->engine, &spec, &model), "transition_slopes",
                   "one dense");
    given.transitions[10] += 0.5;
    spec = varying_spec(&given);
    assert_invalid(markov_model_create(on->engine, &spec, &model), "transitions[2][1] sums");
    given.transitions[3] = -1;
    assert_invalid(markov_model_create(on->engine, &spec, &model), "transitions[0][1][1] is -1");
    given = random_varying((varying_recipe){.states = 129, .matrices = 1}, LENGTHS(0));
    spec = varying_spec(&given);
    assert_fails(markov_model_create(on->engine, &spec, &model), MARKOV_ERROR_UNSUPPORTED,
                 "time-varying", "128");
}

static void what_cannot_be_combined_is_refused(const target *on) {
    const varying given = small_problem(false);
    markov_observations input = varying_observations(&given);
    const markov_model *start = varying_model(on->engine, &given);
    assert_fails(fit(on, input, FIT_OPTIONS(.initial = MARKOV_INITIAL_STATIONARY)),
                 MARKOV_ERROR_UNSUPPORTED, "stationary", "time-varying");
    for (int i = 0; i < 2; ++i) {
        const markov_parameter prior = {i ? "stickiness" : "transitions",
                                        markov_vector(REALS(1), MARKOV_FLOAT64, 1)};
        assert_fails(fit(on, input, FIT_OPTIONS(.priors = &prior, .prior_count = 1)),
                     MARKOV_ERROR_UNSUPPORTED, prior.name, "time-varying");
    }
    assert_invalid(fit(on, input, FIT_OPTIONS(.start = start, .transition_matrices = 2)),
                   "transition_matrices is 2", "none");
    assert_invalid(fit(on, input, FIT_OPTIONS(.transition_matrices = -1)), "transition_matrices");
    assert_invalid(fit(on, input, FIT_OPTIONS(.transition_matrices = 2)), "1 column", "have 2");

    const hmm plain = {GAUSSIAN_DIAG,     2,           1,          given.initial,
                       given.transitions, given.means, REALS(1, 1)};
    assert_invalid(score(create_model(on->engine, &plain), input), "do not vary in time");
    input.covariates = NULL;
    assert_invalid(fit(on, input, FIT_OPTIONS(.transition_matrices = 2)), "none were given");
}

static void both_kinds_save_and_load(const target *on) {
    static const char *const names[] = {"hour", "depth"};
    for (int chooses = 0; chooses < 2; ++chooses) {
        const varying given = small_problem(chooses);
        markov_model_spec spec = varying_spec(&given);
        spec.covariate_names = names;
        spec.covariate_name_count = chooses ? 2 : 1;
        markov_model *model = NULL;
        assert_invalid(markov_model_create(on->engine, &spec, &model), "covariate_names");
        spec.covariate_name_count = given.covariates;
        assert_ok(markov_model_create(on->engine, &spec, &model));
        const char *json = NULL;
        assert_ok(markov_model_to_json(scratch_model(model), &json));
        assert_ok(markov_model_from_json(on->engine, json, &model));
        SIZED(markov_model_info, info);
        assert_ok(markov_model_describe(scratch_model(model), &info));
        assert_int_equal(info.covariates, given.covariates);
        assert_int_equal(info.transition_matrices, given.matrices);
        assert_int_equal(info.free_parameters, 1 + 3 * 2 + 4);
        assert_int_equal(info.covariate_name_count, given.covariates);
        assert_string_equal(info.covariate_names[0], "hour");
        const varying loaded = read_varying(model, &given);
        assert_near(varying_score(on->engine, &loaded), varying_score(on->engine, &given), 0);
    }
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, bad_covariates_are_named), TEST_ON(ONCE, a_data_handle_copies_its_covariates),
        TEST_ON(ONCE, bad_models_are_named),     TEST_ON(ONCE, what_cannot_be_combined_is_refused),
        TEST_ON(ONCE, both_kinds_save_and_load),
    };
    return RUN_TESTS(tests);
}
