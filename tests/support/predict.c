#include "support/predict.h"

#include "support/density.h"

markov_model *written_model(markov_engine *engine, const char *family, const char *parameters) {
    char json[2048];
    snprintf(json, sizeof json,
             "{'format': 'libmarkov', 'version': 1, 'kind': 'hmm', 'family': '%s', "
             "'parameters': {%s}}",
             family, parameters);
    for (char *quote = strchr(json, '\''); quote != NULL; quote = strchr(quote, '\''))
        *quote = '"';
    describe_case("%s with %s", family, parameters);
    markov_model *model = NULL;
    assert_ok(markov_model_from_json(engine, json, &model));
    return scratch_model(model);
}

markov_observations rows_of(const double *values, int64_t rows, int64_t columns) {
    SIZED(markov_observations, observations);
    observations.values = markov_matrix(values, MARKOV_FLOAT64, rows, columns);
    return observations;
}

markov_stream *new_stream(const markov_model *model, int64_t lag) {
    const markov_stream_options options = {sizeof options, lag};
    markov_stream *stream = NULL;
    assert_ok(markov_stream_create(model, &options, &stream));
    return scratch_stream(stream);
}

double *residuals_of(const markov_model *model, markov_observations observations,
                     markov_residual_kind kind, markov_report *report) {
    markov_array output = observations.values;
    output.data = SCRATCH(double, (output.shape[0] * output.shape[1]));
    assert_ok(markov_residuals(model, &observations, kind, NULL, &output, NULL, NULL, report));
    return output.data;
}

double marginal_cdf(const hmm *model, int64_t state, int64_t column, double value) {
    const double *own = model->emissions + state * model->width;
    if (is_gaussian(model->family))
        return erfc((own[column] - value) /
                    sqrt(2 * covariance_entry(model, state, column, column))) /
               2;
    double total = 0;
    for (int64_t k = 0; k <= (int64_t)value; ++k)
        total += model->family == CATEGORICAL
                     ? own[k]
                     : exp(-own[column]) * pow(own[column], (double)k) / tgamma((double)k + 1);
    return total;
}

problem cut_or_padded(const problem *given, int64_t rows) {
    const int64_t columns = column_count(&given->model);
    const problem result = {
        .model = given->model, .values = SCRATCH(double, (rows * columns)), .rows = rows};
    for (int64_t i = 0; i < rows * columns; ++i)
        result.values[i] = i < given->rows * columns ? given->values[i] : NAN;
    return result;
}
