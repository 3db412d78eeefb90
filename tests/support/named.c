#include "support/named.h"

named_problem new_named_problem(const char *family, const char *covariance, int64_t states,
                                int64_t columns, const int64_t *lengths, int64_t sequences) {
    named_problem given = {family, covariance, states, columns, .sequences = sequences};
    int64_t *kept = SCRATCH(int64_t, sequences);
    for (int64_t i = 0; i < sequences; ++i) {
        given.rows += kept[i] = lengths[i];
    }
    given.lengths = kept;
    given.values = SCRATCH(double, (given.rows * columns));
    double *initial = add_parameter(&given, "initial", NULL, LENGTHS(states));
    double *transitions = add_parameter(&given, "transitions", NULL, LENGTHS(states, states));
    for (int64_t i = 0; i < states * states; ++i) {
        initial[i % states] = 1 / (double)states;
        transitions[i] = 0.1 / (double)states + (i % (states + 1) == 0 ? 0.9 : 0);
    }
    return given;
}

int64_t entries_in(const markov_array *array) {
    int64_t size = 1;
    for (int32_t axis = 0; axis < array->rank; ++axis) {
        size *= array->shape[axis];
    }
    return size;
}

double *add_parameter(named_problem *given, const char *name, double *values, const int64_t *shape,
                      int64_t rank) {
    markov_array array = {.type = MARKOV_FLOAT64, .rank = (int32_t)rank};
    memcpy(array.shape, shape, (size_t)rank * sizeof *shape);
    array.data = SCRATCH(double, entries_in(&array));
    if (values) {
        memcpy(array.data, values, (size_t)entries_in(&array) * sizeof *values);
    }
    given->parameters[given->parameter_count++] = (markov_parameter){name, array};
    return array.data;
}

markov_status try_create_named(markov_engine *engine, const named_problem *given,
                               markov_model **model) {
    const markov_model_spec spec = {.struct_size = sizeof spec,
                                    .family = given->family,
                                    .covariance = given->covariance,
                                    .parameters = given->parameters,
                                    .parameter_count = given->parameter_count};
    return markov_model_create(engine, &spec, model);
}

markov_model *create_named(markov_engine *engine, const named_problem *given) {
    markov_model *model = NULL;
    assert_ok(try_create_named(engine, given, &model));
    return scratch_model(model);
}

markov_observations named_observations(const named_problem *given) {
    SIZED(markov_observations, observations);
    observations.values = markov_matrix(given->values, MARKOV_FLOAT64, given->rows, given->columns);
    observations.lengths = given->lengths;
    observations.sequences = given->sequences;
    observations.labels = given->labels;
    observations.covariates = given->covariates;
    return observations;
}

static const markov_array *find_array(const markov_parameter *parameters, int64_t count,
                                      const char *name) {
    for (int64_t i = 0; i < count; ++i) {
        if (strcmp(parameters[i].name, name) == 0) {
            return &parameters[i].values;
        }
    }
    fail_because("there is no parameter %s", name);
}

const double *values_of(const markov_model *model, const char *name) {
    SIZED(markov_model_info, info);
    assert_ok(markov_model_describe(model, &info));
    return find_array(info.parameters, info.parameter_count, name)->data;
}

const int32_t *draw_values(const named_problem *given, markov_sample_options options) {
    options.struct_size = sizeof options;
    options.lengths = given->lengths;
    options.sequences = given->sequences;
    const markov_array values = named_observations(given).values;
    const markov_array states =
        markov_vector(SCRATCH(int32_t, given->rows), MARKOV_INT32, given->rows);
    assert_ok(markov_sample(create_named(reference_engine(), given), &options, &values, &states));
    return states.data;
}

void drop_values(const named_problem *given) {
    rng random = {11};
    for (int64_t row = 0; row < given->rows; ++row) {
        const bool whole = random_below(&random, 20) == 0;
        for (int64_t column = 0; column < given->columns; ++column) {
            if (random_below(&random, 15) == 0 || whole) {
                given->values[row * given->columns + column] = NAN;
            }
        }
    }
}

const double *assert_infers_as_table(const target *on, const named_problem *given, double *table,
                                     markov_report *report) {
    const problem supplied = {{LOG_LIKELIHOOD, given->states, given->states,
                               given->parameters[0].values.data, given->parameters[1].values.data,
                               NULL, NULL},
                              table,
                              given->rows,
                              given->lengths,
                              given->sequences,
                              NULL,
                              NULL};
    markov_model *model = create_named(on->engine, given);
    const double *smoothed = NULL;
    for (job_kind job = SCORE; job <= VITERBI; ++job) {
        const outcome right = run_job(job, reference_engine(), &supplied);
        job_call call = prepare_job(job, on->engine, &supplied, (array_layout){0});
        call.model = model;
        call.observations = named_observations(given);
        assert_ok(call_job(&call));
        assert_ran_on(on, &call.report);
        assert_near(call.total, right.total, score_tolerance(on, right.total, given->rows));
        const double *scores = drain_buffer(&call.scores);
        for (int64_t i = 0; i < given->sequences; ++i) {
            assert_near(scores[i], right.scores[i],
                        score_tolerance(on, right.scores[i], given->lengths[i]));
        }
        if (job == FILTER || job == SMOOTH) {
            assert_all_near(drain_buffer(&call.output), right.output, right.output_count,
                            probability_tolerance(on));
            smoothed = right.output;
            *report = call.report;
        }
    }
    return smoothed;
}

void assert_in_precision(const target *on, markov_report report) {
    assert_true(on->backend == REFERENCE || report.precision == (int32_t)on->precision);
}

markov_status try_fit_named(markov_engine *engine, const named_problem *given,
                            markov_fit_options options, markov_model **model,
                            markov_fit_report *report) {
    const markov_observations observations = named_observations(given);
    options.family = given->family;
    options.covariance = given->covariance;
    return markov_fit(engine, &observations, given->states, &options, model, report, NULL);
}

markov_model *fit_named(markov_engine *engine, const named_problem *given,
                        markov_fit_options options, markov_fit_report *report) {
    markov_model *model = NULL;
    assert_ok(try_fit_named(engine, given, options, &model, report));
    return scratch_model(model);
}

markov_model *refit_named(markov_engine *engine, const named_problem *given,
                          markov_fit_options options, markov_fit_report *report) {
    options.start = create_named(engine, given);
    options.max_rounds = 1;
    options.tolerance = -1;
    return fit_named(engine, given, options, report);
}

void assert_agrees_with_covariates(const target *on, named_problem given) {
    add_parameter(&given, "transition_slopes", NULL, LENGTHS(1, given.states, given.states))[1] = 2;
    rng random = {13};
    double *inputs = SCRATCH(double, given.rows);
    double *states = SCRATCH(double, given.rows);
    for (int64_t row = 0; row < given.rows; ++row) {
        inputs[row] = random_normal(&random);
        states[row] = row % 7 == 0 ? (double)random_below(&random, given.states) : -1;
    }
    const markov_array labels = markov_vector(states, MARKOV_FLOAT64, given.rows);
    given.labels = &labels;
    const markov_array covariates = markov_vector(inputs, MARKOV_FLOAT64, given.rows);
    given.covariates = &covariates;
    SIZED(markov_fit_report, right);
    SIZED(markov_fit_report, report);
    refit_named(reference_engine(), &given, FIT_DEFAULTS, &right);
    refit_named(on->engine, &given, FIT_DEFAULTS, &report);
    assert_near(report.log_likelihood, right.log_likelihood,
                score_tolerance(on, right.log_likelihood, given.rows));
}

void assert_recovered(const markov_model *model, const named_problem *given, const char *name,
                      double tolerance) {
    const markov_array *truth = find_array(given->parameters, given->parameter_count, name);
    check_all_near(__FILE__, __LINE__, name, values_of(model, name), truth->data, entries_in(truth),
                   tolerance);
}

void assert_reloads(markov_engine *engine, const markov_model *model) {
    const char *json = NULL;
    const char *again = NULL;
    markov_model *loaded = NULL;
    assert_ok(markov_model_to_json(model, &json));
    assert_ok(markov_model_from_json(engine, json, &loaded));
    assert_ok(markov_model_to_json(scratch_model(loaded), &again));
    assert_string_equal(again, json);
}
