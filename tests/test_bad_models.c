/* A bad model gets a status and a message that names the place, and no handle. */
#include "support/agreement.h"

enum { INITIAL, TRANSITIONS, EMISSIONS, COVARIANCES };

static hmm good_model(emission_family family) {
    return random_problem((recipe){.family = family, .states = 2}, LENGTHS(0)).model;
}

static markov_parameter *parameter_of(const markov_model_spec *spec, int index) {
    return (markov_parameter *)&spec->parameters[index];
}

static void assert_spec_refused(const target *on, const markov_model_spec *spec,
                                const char *place) {
    markov_model *model = NULL;
    assert_invalid(markov_model_create(on->engine, spec, &model), place);
    assert_null(model);
}

static void assert_refused(const target *on, const hmm *model, const char *place) {
    const markov_model_spec spec = spec_of(model);
    assert_spec_refused(on, &spec, place);
}

static void bad_entries(const target *on) {
    static const struct {
        emission_family family;
        int parameter;
        int entry;
        bool may_be_negative;
        const char *place;
    } cases[] = {
        {LIKELIHOOD, INITIAL, 1, false, "initial[1]"},
        {LIKELIHOOD, TRANSITIONS, 2, false, "transitions[1][0]"},
        {CATEGORICAL, EMISSIONS, 8, false, "probabilities[1][3]"},
        {POISSON, EMISSIONS, 2, false, "rates[1][0]"},
        {GAUSSIAN_DIAG, EMISSIONS, 1, true, "means[0][1]"},
        {GAUSSIAN_DIAG, COVARIANCES, 2, false, "covariances[1][0]"},
        {GAUSSIAN_SPHERICAL, COVARIANCES, 1, false, "covariances[1]"},
        {GAUSSIAN_FULL, COVARIANCES, 9, false, "covariances[1]"},
        {GAUSSIAN_TIED, COVARIANCES, 4, false, "covariances"},
    };
    static const double values[] = {NAN, INFINITY, -INFINITY, -0.5};
    for (int64_t i = 0; i < COUNT(cases); ++i) {
        for (int64_t j = 0; j < COUNT(values) - cases[i].may_be_negative; ++j) {
            const hmm model = good_model(cases[i].family);
            const markov_model_spec spec = spec_of(&model);
            double *entries = spec.parameters[cases[i].parameter].values.data;
            entries[cases[i].entry] = values[j];
            describe_case("%g at %s", values[j], cases[i].place);
            assert_spec_refused(on, &spec, cases[i].place);
        }
    }
}

static void a_negative_entry_in_a_row_that_sums_to_one(const target *on) {
    hmm model = good_model(LIKELIHOOD);
    model.transitions = REALS(1.5, -.5, .5, .5);
    assert_refused(on, &model, "transitions[0][1]");
}

static void sums_that_are_not_one(const target *on) {
    hmm model = good_model(CATEGORICAL);
    model.emissions[5] += 1e-5;
    assert_refused(on, &model, "probabilities[1]");
    model = good_model(CATEGORICAL);
    model.initial[0] += 1e-5;
    assert_refused(on, &model, "initial");
    model = good_model(CATEGORICAL);
    model.transitions = REALS(.5, .5, 3, 1);
    assert_refused(on, &model, "transitions[1]");

    markov_model_spec spec = spec_of(&model);
    markov_model *normalised = NULL;
    spec.normalise = 1;
    assert_ok(markov_model_create(on->engine, &spec, &normalised));
    assert_all_near(read_model(scratch_model(normalised), &model).transitions,
                    REALS(.5, .5, .75, .25), 4, 0);
    model.transitions[0] = model.transitions[1] = 0;
    assert_spec_refused(on, &spec, "transitions[0]");
}

static void sums_within_rounding_are_made_exact(const target *on) {
    hmm model = good_model(LIKELIHOOD);
    model.transitions = REALS(.5, .4999995, .2500005, .75);
    const double *exact = read_model(create_model(on->engine, &model), &model).transitions;
    assert_near(exact[0] + exact[1], 1, 3e-16);
    assert_near(exact[2] + exact[3], 1, 3e-16);
}

static void covariances_that_are_not_positive_definite(const target *on) {
    hmm model = good_model(GAUSSIAN_FULL);
    model.covariances[9 + 1] = model.covariances[9 + 3] = 5;
    assert_refused(on, &model, "covariances[1]");
    model.covariances[9 + 1] = 0.1;
    model.covariances[9 + 3] = -0.1;
    assert_refused(on, &model, "symmetric");
    model = good_model(GAUSSIAN_TIED);
    model.covariances = REALS(1, 1, 0, 1, 1, 0, 0, 0, 1);
    assert_refused(on, &model, "positive definite");
    model = good_model(GAUSSIAN_DIAG);
    model.covariances[3] = 0;
    assert_refused(on, &model, "covariances[1][1]");
}

static void bad_arrays(const target *on) {
    const hmm model = good_model(GAUSSIAN_FULL);
    for (int index = INITIAL; index <= COVARIANCES; ++index) {
        for (int fault = 0; fault < 5; ++fault) {
            const markov_model_spec spec = spec_of(&model);
            markov_array *array = &parameter_of(&spec, index)->values;
            array->shape[0] = fault == 0 ? 1 : fault == 1 ? -2 : array->shape[0];
            array->data = fault == 2 ? NULL : array->data;
            array->type = fault == 3 ? 99 : array->type;
            array->rank = fault == 4 ? MARKOV_MAX_RANK + 1 : array->rank;
            describe_case("fault %d", fault);
            assert_spec_refused(on, &spec, spec.parameters[index].name);
        }
    }
}

static void bad_names(const target *on) {
    const hmm model = good_model(GAUSSIAN_DIAG);
    markov_model_spec spec = spec_of(&model);
    spec.family = "cauchy";
    assert_spec_refused(on, &spec, "cauchy");
    spec = spec_of(&model);
    spec.covariance = "banded";
    assert_spec_refused(on, &spec, "banded");
    spec = spec_of(&model);
    spec.parameter_count = COVARIANCES;
    assert_spec_refused(on, &spec, "covariances");
    spec = spec_of(&model);
    parameter_of(&spec, INITIAL)->name = "inital";
    assert_spec_refused(on, &spec, "inital");
    *parameter_of(&spec, INITIAL) = spec.parameters[EMISSIONS];
    assert_spec_refused(on, &spec, "means");
}

static void null_arguments(const target *on) {
    const hmm model = good_model(POISSON);
    markov_model_spec spec = spec_of(&model);
    markov_model *handle = NULL;
    assert_invalid(markov_model_create(NULL, &spec, &handle), "engine");
    assert_invalid(markov_model_create(on->engine, &spec, NULL), "model");
    assert_spec_refused(on, NULL, "spec");
    parameter_of(&spec, EMISSIONS)->name = NULL;
    assert_spec_refused(on, &spec, "parameters[2]");
    spec.parameters = NULL;
    assert_spec_refused(on, &spec, "parameters");
}

static void bad_gets_and_sets_change_nothing(const target *on) {
    const hmm model = good_model(POISSON);
    const markov_model *handle = create_model(on->engine, &model);
    const buffer too_long = new_buffer(MARKOV_FLOAT64, C_ORDER, 3, 2);
    assert_invalid(markov_model_get(handle, "rates", &too_long.array), "3 x 2", "2 x 2");
    assert_invalid(markov_model_get(handle, "means", &too_long.array), "means");
    assert_untouched(&too_long);

    const markov_parameter rates = {"rates",
                                    markov_matrix(REALS(1, 2, -3, 4), MARKOV_FLOAT64, 2, 2)};
    markov_model *changed = NULL;
    assert_invalid(markov_model_set(handle, &rates, 1, &changed), "rates[1][0]");
    assert_null(changed);
    assert_all_near(read_model(handle, &model).emissions, model.emissions, 4, 0);
}

int main(void) {
    const int each_backend = EVERY_TARGET | BEST_INSTRUCTION_SET;
    const target_test tests[] = {
        TEST_ON(each_backend, bad_entries),
        TEST_ON(EVERY_TARGET, a_negative_entry_in_a_row_that_sums_to_one),
        TEST_ON(ONCE, sums_that_are_not_one),
        TEST_ON(ONCE, sums_within_rounding_are_made_exact),
        TEST_ON(ONCE, covariances_that_are_not_positive_definite),
        TEST_ON(ONCE, bad_arrays),
        TEST_ON(ONCE, bad_names),
        TEST_ON(ONCE, null_arguments),
        TEST_ON(ONCE, bad_gets_and_sets_change_nothing),
    };
    return RUN_TESTS(tests);
}
