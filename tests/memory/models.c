/* The scenes of hidden Markov models and their streams. */
#include "sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 24, STATES = 2 };

typedef struct model_kind {
    const char *name;
    const char *family;
    const char *covariance;
    int64_t columns;
    int64_t lags;
    bool has_covariates;
    const char *json;
} model_kind;

/* Small positive counts suit every family. */
static double values[ROWS][2];
static double covariates[ROWS];

static markov_observations observations_for(const model_kind *kind) {
    static markov_array given;
    given = markov_vector(covariates, MARKOV_FLOAT64, ROWS);
    markov_array rows = markov_matrix(values, MARKOV_FLOAT64, ROWS, kind->columns);
    rows.strides[0] = sizeof values[0];
    rows.strides[1] = sizeof(double);
    return *WITH(markov_observations, .values = rows,
                 .covariates = kind->has_covariates ? &given : NULL);
}

static markov_fit_options options_for(const model_kind *kind) {
    return *WITH(markov_fit_options, .family = kind->family, .covariance = kind->covariance,
                 .lags = kind->lags, .starts = 2, .max_rounds = 2);
}

static markov_model *model_of(markov_engine *engine, const model_kind *kind) {
    markov_model *model = NULL;
    NEED(markov_model_from_json(engine, kind->json, &model));
    return model;
}

static void note_stream(markov_stream *stream) {
    const char *json = NULL;
    if (stream != NULL) {
        NEED(markov_stream_to_json(stream, &json));
    }
    note_text(json);
    markov_stream_destroy(stream);
}

/* What each family does in its own way on a back end. */
static void inference(markov_engine *engine, const void *kind) {
    const markov_observations seen = observations_for(kind);
    markov_model *model = model_of(engine, kind);
    markov_model *fitted = NULL;
    SWEEP(markov_smooth(model, &seen, NULL, REAL_MATRIX(ROWS, STATES), number(), NULL, NULL));
    SWEEP(markov_viterbi(model, &seen, NULL, WHOLE_VECTOR(ROWS), number(), NULL, NULL));
    SWEEP(markov_fit(engine, &seen, 0, WITH(markov_fit_options, .start = model, .max_rounds = 1),
                     &fitted, NULL, NULL));
    note_model(fitted);
    markov_model_destroy(model);
}

/* And on the host. */
static void host_work(markov_engine *engine, const void *subject) {
    const model_kind *kind = subject;
    const markov_observations seen = observations_for(kind);
    const markov_fit_options options = options_for(kind);
    const markov_array trials = markov_vector(covariates, MARKOV_FLOAT64, ROWS);
    const bool has_trials = strcmp(kind->family, "multinomial") == 0;
    markov_model *model = model_of(engine, kind);
    markov_model *made = NULL;
    markov_model_info *info = WITH(markov_model_info, .states = 0);
    const char *json = NULL;
    SWEEP(markov_model_from_json(engine, kind->json, &made));
    SWEEP(markov_model_to_json(model, &json));
    SWEEP(markov_model_describe(model, info));
    SWEEP(markov_fit(engine, &seen, STATES, &options, &made, NULL, NULL));
    if (strcmp(kind->family, "log_likelihood") == 0) {
        SWEEP(markov_emission_gradient(model, &seen, NULL, REAL_MATRIX(ROWS, STATES), number(),
                                       NULL, NULL));
    } else {
        SWEEP(markov_sample(model,
                            WITH(markov_sample_options, .covariates = seen.covariates,
                                 .trials = has_trials ? &trials : NULL),
                            REAL_MATRIX(ROWS, kind->columns), WHOLE_VECTOR(ROWS)));
    }
    note(&info->free_parameters, sizeof info->free_parameters);
    note_text(json);
    note_model(made);
    markov_model_destroy(model);
}

static void prediction(markov_engine *engine, const void *subject) {
    const model_kind *kind = subject;
    const markov_observations seen = observations_for(kind);
    const markov_array levels = markov_vector(&(double){0.25}, MARKOV_FLOAT64, 1);
    markov_model *model = model_of(engine, kind);
    markov_stream *stream = NULL;
    NEED(markov_stream_create(model, NULL, &stream));
    double room[2] = {0};
    const markov_array quantiles = {room, MARKOV_FLOAT64, 4, {1, 1, kind->columns, 1}, {0}};
    SWEEP(markov_forecast(model, &seen, 1, NULL,
                          WITH(markov_forecast_outputs, .quantiles = &quantiles, .levels = &levels,
                               .means = output(MARKOV_FLOAT64, 1, 1, kind->columns)),
                          number(), NULL, NULL));
    const int32_t residuals = kind->lags > 0 ? MARKOV_RESIDUAL_FORECAST : MARKOV_RESIDUAL_ORDINARY;
    SWEEP(markov_residuals(model, &seen, residuals, NULL, REAL_MATRIX(ROWS, kind->columns),
                           number(), NULL, NULL));
    SWEEP(markov_stream_push(stream, values[0], kind->columns));
    note(room, sizeof room);
    note_stream(stream);
    markov_model_destroy(model);
}

static void other_inference(markov_engine *engine, const void *kind) {
    const markov_observations seen = observations_for(kind);
    markov_model *model = model_of(engine, kind);
    markov_data *data = NULL;
    markov_executor *executor = NULL;
    NEED(markov_data_create(engine, &seen, &data));
    NEED(markov_executor_create(NULL, &executor));
    const markov_observations *kept = WITH(markov_observations, .data = data);
    SWEEP(markov_data_describe(data, WITH(markov_data_info, .rows = 0)));
    SWEEP(markov_score(model, kept, NULL, number(), NULL, WITH(markov_report, .chunks = 0)));
    SWEEP(markov_executor_score(executor, model, kept, NULL, number(), NULL, NULL));
    SWEEP(markov_filter(model, kept, NULL, REAL_MATRIX(ROWS, STATES), number(), NULL, NULL));
    SWEEP(markov_best_paths(model, kept, 2, NULL, WHOLE_MATRIX(2, ROWS), REAL_MATRIX(1, 2),
                            number(), NULL, NULL));
    SWEEP(
        markov_sample_paths(model, kept, 2, 1, NULL, WHOLE_MATRIX(2, ROWS), number(), NULL, NULL));
    SWEEP(markov_transition_counts(model, kept, NULL, REAL_MATRIX(STATES, STATES), number(), NULL,
                                   NULL));
    markov_executor_destroy(executor);
    markov_data_destroy(data);
    markov_model_destroy(model);
}

static void searches(markov_engine *engine, const void *kind) {
    const markov_observations seen = observations_for(kind);
    markov_fit_options options = options_for(kind);
    markov_model *model = model_of(engine, kind);
    markov_model *made = NULL;
    markov_executor *executor = NULL;
    NEED(markov_executor_create(NULL, &executor));
    markov_model_info *info = WITH(markov_model_info, .states = 0);
    NEED(markov_model_describe(model, info));
    int64_t entries = 0;
    for (int64_t index = 0; index < info->parameter_count; ++index) {
        const markov_array *array = &info->parameters[index].values;
        int64_t size = 1;
        for (int32_t axis = 0; axis < array->rank; ++axis) {
            size *= array->shape[axis];
        }
        entries += size;
    }
    SWEEP(markov_standard_errors(model, &seen, NULL, REAL_VECTOR(entries), WHOLE_VECTOR(entries),
                                 NULL, NULL));
    SWEEP(markov_choose_states(engine, &seen, 1, 2, &options, &made, NULL, NULL));
    options.executor = executor;
    options.initial = MARKOV_INITIAL_STATIONARY;
    SWEEP(markov_fit(engine, &seen, STATES, &options, &made, NULL, NULL));
    note_model(made);
    markov_executor_destroy(executor);
    markov_model_destroy(model);
}

static void handles_and_files(markov_engine *engine, const void *kind) {
    const markov_observations seen = observations_for(kind);
    markov_model *model = model_of(engine, kind);
    markov_model *made = NULL;
    markov_data *data = NULL;
    markov_model_info *info = WITH(markov_model_info, .states = 0);
    NEED(markov_model_describe(model, info));
    SWEEP(markov_model_create(engine,
                              WITH(markov_model_spec, .family = info->family,
                                   .covariance = info->covariance, .parameters = info->parameters,
                                   .parameter_count = info->parameter_count),
                              &made));
    SWEEP(markov_model_get(model, "initial", REAL_VECTOR(STATES)));
    SWEEP(markov_model_set(model, info->parameters, 1, &made));
    SWEEP(markov_data_create(engine, &seen, &data));
    SWEEP(markov_model_save(model, "model"));
    if (is_next()) {
        NEED(markov_model_save(model, "model"));
    }
    SWEEP(markov_model_load(engine, "model", &made));
    SWEEP_TO(MARKOV_ERROR_IO, markov_model_load(engine, "absent", &made));
    SWEEP_TO(MARKOV_ERROR_FORMAT, markov_model_from_json(engine, "{\"a\": [[1], {\"b\": [", &made));
    SWEEP_TO(MARKOV_ERROR_INVALID_ARGUMENT, markov_model_get(model, "absent", REAL_VECTOR(1)));
    note_file("model");
    note_model(made);
    markov_data_destroy(data);
    markov_model_destroy(model);
}

static void checkpoints(markov_engine *engine, const void *kind) {
    const markov_observations seen = observations_for(kind);
    markov_model *model = model_of(engine, kind);
    markov_model *first = NULL;
    markov_model *resumed = NULL;
    markov_fit_options *options = WITH(markov_fit_options, .start = model, .max_rounds = 1,
                                       .checkpoint = "checkpoint", .resume = 1);
    NEED(markov_fit(engine, &seen, 0, options, &first, NULL, NULL));
    options->max_rounds = 2;
    SWEEP(markov_fit(engine, &seen, 0, options, &resumed, NULL, NULL));
    note_file("checkpoint");
    note_model(resumed);
    markov_model_destroy(first);
    markov_model_destroy(model);
}

static void streams(markov_engine *engine, const void *kind) {
    const markov_observations seen = observations_for(kind);
    const markov_stream_options *options = WITH(markov_stream_options, .lag = 2);
    markov_model *model = model_of(engine, kind);
    markov_stream *stream = NULL;
    markov_stream *made = NULL;
    const char *json = NULL;
    NEED(markov_stream_create(model, options, &stream));
    NEED(markov_stream_push_block(stream, &seen, NULL));
    SWEEP(markov_stream_create(model, options, &made));
    SWEEP(markov_stream_push_block(stream, &seen, NULL));
    SWEEP(markov_stream_describe(stream, WITH(markov_stream_info, .lag = 0)));
    SWEEP(markov_stream_filtered(stream, REAL_VECTOR(STATES)));
    SWEEP(markov_stream_smoothed(stream, 2, REAL_VECTOR(STATES)));
    SWEEP(markov_stream_forecast(
        stream, 2, NULL,
        WITH(markov_forecast_outputs, .probabilities = output(MARKOV_FLOAT64, 1, 2, STATES))));
    SWEEP(markov_stream_to_json(stream, &json));
    note_text(json);
    NEED(markov_stream_to_json(stream, &json));
    SWEEP(markov_stream_from_json(model, json, &made));
    SWEEP(markov_stream_save(stream, "stream"));
    if (is_next()) {
        NEED(markov_stream_save(stream, "stream"));
    }
    SWEEP(markov_stream_load(model, "stream", &made));
    note_file("stream");
    note_stream(made);
    note_stream(stream);
    markov_model_destroy(model);
}

/* The caller frees the text. */
static char *fitted_json(const model_kind *kind) {
    const markov_observations seen = observations_for(kind);
    const markov_fit_options options = options_for(kind);
    markov_engine *engine = NULL;
    markov_model *model = NULL;
    const char *json = NULL;
    NEED(markov_engine_create(WITH(markov_engine_options, .device = "reference", .threads = 1),
                              &engine));
    NEED(markov_fit(engine, &seen, STATES, &options, &model, NULL, NULL));
    NEED(markov_model_to_json(model, &json));
    char *copy = strdup(json);
    markov_model_destroy(model);
    markov_engine_destroy(engine);
    return copy;
}

static void sweep_family(model_kind kind, bool predicts, bool has_every_scene) {
    char *json = fitted_json(&kind);
    kind.json = json;
    sweep(kind.name, inference, &kind);
    sweep_once(kind.name, host_work, &kind);
    if (predicts) {
        sweep_once(kind.name, prediction, &kind);
    }
    if (has_every_scene) {
        sweep(kind.name, other_inference, &kind);
        sweep(kind.name, searches, &kind);
        sweep_once(kind.name, handles_and_files, &kind);
        sweep_once(kind.name, checkpoints, &kind);
        sweep_once(kind.name, streams, &kind);
    }
    free(json);
}

void sweep_models(void) {
    for (int64_t row = 0; row < ROWS; ++row) {
        values[row][0] = (double)(1 + row * 7 % 5 + row / 6 % 2 * 6);
        values[row][1] = (double)(1 + row * row % 7 % 3);
        covariates[row] = (double)(1 + row % 3);
    }
#define KIND(label, family_name, ...)                                                              \
    (model_kind){.name = label, .family = family_name, __VA_ARGS__}
    sweep_family(KIND("multinomial", "multinomial", .columns = 2), false, false);
    sweep_family(KIND("supplied", "log_likelihood", .columns = 2), false, false);
    sweep_family(KIND("regression", "regression", .columns = 1, .lags = 1), true, false);
    sweep_family(KIND("logit", "poisson", .columns = 1, .has_covariates = true), false, false);
    values[3][1] = values[9][0] = values[9][1] = NAN;
    sweep_family(KIND("diagonal", "gaussian", .covariance = "diag", .columns = 1), true, true);
    sweep_family(KIND("full", "gaussian", .columns = 2), true, false);
    sweep_family(KIND("mixture", "gaussian_mixture", .covariance = "tied", .columns = 2), true,
                 false);
    sweep_family(KIND("categorical", "categorical", .columns = 1), false, false);
    sweep_family(KIND("columns", "gamma,negative_binomial", .columns = 2), true, false);

    const model_kind sparse = KIND(
        "sparse model", "poisson", .columns = 1,
        .json = "{\"format\": \"libmarkov\", \"version\": 1, \"kind\": \"hmm\", \"family\": "
                "\"poisson\", \"column_names\": [\"count\"], \"parameters\": {\"rates\": [3, 9], "
                "\"transitions\": [0.8, 0.2, 1], \"transition_starts\": [0, 2, 3], "
                "\"transition_targets\": [0, 1, 1]}}");
    sweep(sparse.name, inference, &sparse);
    sweep_once(sparse.name, handles_and_files, &sparse);
}
