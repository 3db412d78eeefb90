#include "support/problem.h"

static const struct {
    const char *label;
    const char *family;
    const char *covariance;
    const char *emissions;
} names[FAMILY_COUNT] = {
    [GAUSSIAN_DIAG] = {"diagonal Gaussian", "gaussian", "diag", "means"},
    [GAUSSIAN_FULL] = {"full Gaussian", "gaussian", "full", "means"},
    [GAUSSIAN_SPHERICAL] = {"spherical Gaussian", "gaussian", "spherical", "means"},
    [GAUSSIAN_TIED] = {"tied Gaussian", "gaussian", "tied", "means"},
    [POISSON] = {"Poisson", "poisson", NULL, "rates"},
    [CATEGORICAL] = {"categorical", "categorical", NULL, "probabilities"},
    [LIKELIHOOD] = {"likelihood", "likelihood", NULL, NULL},
    [LOG_LIKELIHOOD] = {"log-likelihood", "log_likelihood", NULL, NULL},
};

const char *family_label(emission_family family) {
    return names[family].label;
}

bool is_gaussian(emission_family family) {
    return names[family].covariance != NULL;
}

bool is_supplied(emission_family family) {
    return names[family].emissions == NULL;
}

int64_t column_count(const hmm *model) {
    return model->family == CATEGORICAL ? 1 : model->width;
}

static markov_array covariance_array(const hmm *model) {
    const int64_t width = model->width;
    markov_array array = markov_matrix(model->covariances, MARKOV_FLOAT64, model->states, width);
    if (model->family == GAUSSIAN_FULL) {
        array.rank = 3;
        array.shape[2] = width;
    } else if (model->family == GAUSSIAN_SPHERICAL) {
        array = markov_vector(model->covariances, MARKOV_FLOAT64, model->states);
    } else if (model->family == GAUSSIAN_TIED) {
        array.shape[0] = width;
    }
    return array;
}

int64_t covariance_count(const hmm *model) {
    const markov_array array = covariance_array(model);
    int64_t count = is_gaussian(model->family) ? 1 : 0;
    for (int32_t i = 0; i < array.rank; ++i) {
        count *= array.shape[i];
    }
    return count;
}

int64_t sequence_count(const problem *given) {
    return given->lengths ? given->sequences : 1;
}

int64_t sequence_length(const problem *given, int64_t sequence) {
    return given->lengths ? given->lengths[sequence] : given->rows;
}

hmm blank_hmm(emission_family family, int64_t states, int64_t width) {
    hmm model = {.family = family, .states = states, .width = width};
    model.initial = SCRATCH(double, states);
    model.transitions = SCRATCH(double, (states * states));
    model.emissions = SCRATCH(double, (states * width));
    model.covariances = SCRATCH(double, covariance_count(&model));
    return model;
}

markov_model_spec spec_of(const hmm *model) {
    const int64_t states = model->states;
    markov_parameter *parameters = SCRATCH(markov_parameter, 4);
    parameters[0] =
        (markov_parameter){"initial", markov_vector(model->initial, MARKOV_FLOAT64, states)};
    parameters[1] = (markov_parameter){
        "transitions", markov_matrix(model->transitions, MARKOV_FLOAT64, states, states)};
    parameters[2] =
        (markov_parameter){names[model->family].emissions,
                           markov_matrix(model->emissions, MARKOV_FLOAT64, states, model->width)};
    parameters[3] = (markov_parameter){"covariances", covariance_array(model)};
    SIZED(markov_model_spec, spec);
    spec.family = names[model->family].family;
    spec.covariance = names[model->family].covariance;
    spec.parameters = parameters;
    spec.parameter_count = is_gaussian(model->family) ? 4 : is_supplied(model->family) ? 2 : 3;
    return spec;
}

markov_model *create_model(markov_engine *engine, const hmm *model) {
    const markov_model_spec spec = spec_of(model);
    markov_model *handle = NULL;
    assert_ok(markov_model_create(engine, &spec, &handle));
    return scratch_model(handle);
}

hmm read_model(const markov_model *handle, const hmm *like) {
    const hmm model = blank_hmm(like->family, like->states, like->width);
    const markov_model_spec spec = spec_of(&model);
    for (int64_t i = 0; i < spec.parameter_count; ++i) {
        assert_ok(markov_model_get(handle, spec.parameters[i].name, &spec.parameters[i].values));
    }
    return model;
}

markov_observations observations_of(const problem *given) {
    SIZED(markov_observations, observations);
    observations.values =
        markov_matrix(given->values, MARKOV_FLOAT64, given->rows, column_count(&given->model));
    observations.lengths = given->lengths;
    observations.sequences = given->sequences;
    if (!given->labels && !given->allowed) {
        return observations;
    }
    markov_array *known = SCRATCH(markov_array, 2);
    known[0] = markov_vector(given->labels, MARKOV_FLOAT64, given->rows);
    known[1] = markov_matrix(given->allowed, MARKOV_FLOAT64, given->rows, given->model.states);
    observations.labels = given->labels ? &known[0] : NULL;
    observations.allowed = given->allowed ? &known[1] : NULL;
    return observations;
}
