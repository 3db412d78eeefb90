#include "support/sparse.h"

sparse_matrix blank_sparse_matrix(int64_t states, int64_t entries) {
    return (sparse_matrix){states, entries, SCRATCH(int64_t, states + 1), SCRATCH(int32_t, entries),
                           SCRATCH(double, entries)};
}

sparse_matrix compressed(const hmm *model) {
    const int64_t states = model->states;
    sparse_matrix matrix = blank_sparse_matrix(states, states * states);
    matrix.entries = 0;
    for (int64_t i = 0; i < states * states; ++i) {
        if (model->transitions[i] != 0) {
            matrix.targets[matrix.entries] = (int32_t)(i % states);
            matrix.values[matrix.entries++] = model->transitions[i];
        }
        matrix.starts[i / states + 1] = matrix.entries;
    }
    return matrix;
}

markov_parameter *sparse_parameters(const sparse_matrix *matrix) {
    markov_parameter *parameters = SCRATCH(markov_parameter, SPARSE_PARAMETER_COUNT);
    parameters[0] = (markov_parameter){
        "transitions", markov_vector(matrix->values, MARKOV_FLOAT64, matrix->entries)};
    parameters[1] = (markov_parameter){
        "transition_starts", markov_vector(matrix->starts, MARKOV_INT64, matrix->states + 1)};
    parameters[2] = (markov_parameter){
        "transition_targets", markov_vector(matrix->targets, MARKOV_INT32, matrix->entries)};
    return parameters;
}

markov_status try_sparse_model(markov_engine *engine, const hmm *model, const sparse_matrix *matrix,
                               markov_model **handle) {
    markov_model_spec spec = spec_of(model);
    markov_parameter *all =
        SCRATCH(markov_parameter, spec.parameter_count + SPARSE_PARAMETER_COUNT);
    memcpy(all, sparse_parameters(matrix), SPARSE_PARAMETER_COUNT * sizeof *all);
    int64_t count = SPARSE_PARAMETER_COUNT;
    for (int64_t i = 0; i < spec.parameter_count; ++i) {
        if (strcmp(spec.parameters[i].name, "transitions") != 0) {
            all[count++] = spec.parameters[i];
        }
    }
    spec.parameters = all;
    spec.parameter_count = count;
    const markov_status status = markov_model_create(engine, &spec, handle);
    if (status == MARKOV_OK) {
        scratch_model(*handle);
    }
    return status;
}

markov_model *create_sparse_model(markov_engine *engine, const hmm *model) {
    const sparse_matrix matrix = compressed(model);
    markov_model *handle = NULL;
    assert_ok(try_sparse_model(engine, model, &matrix, &handle));
    return handle;
}

sparse_matrix read_sparse_matrix(const markov_model *handle) {
    SIZED(markov_model_info, info);
    assert_ok(markov_model_describe(handle, &info));
    const sparse_matrix matrix =
        blank_sparse_matrix(info.states, info.parameters[1].values.shape[0]);
    const markov_parameter *parameters = sparse_parameters(&matrix);
    for (int64_t i = 0; i < SPARSE_PARAMETER_COUNT; ++i) {
        assert_ok(markov_model_get(handle, parameters[i].name, &parameters[i].values));
    }
    return matrix;
}

markov_model *densified(const markov_model *handle) {
    const sparse_matrix matrix = read_sparse_matrix(handle);
    const int64_t states = matrix.states;
    double *values = SCRATCH(double, (states * states));
    for (int64_t from = 0; from < states; ++from) {
        for (int64_t entry = matrix.starts[from]; entry < matrix.starts[from + 1]; ++entry) {
            values[from * states + matrix.targets[entry]] = matrix.values[entry];
        }
    }
    const markov_parameter dense = {"transitions",
                                    markov_matrix(values, MARKOV_FLOAT64, states, states)};
    markov_model *changed = NULL;
    assert_ok(markov_model_set(handle, &dense, 1, &changed));
    return scratch_model(changed);
}
