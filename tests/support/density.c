#include "support/density.h"

double covariance_entry(const hmm *model, int64_t state, int64_t i, int64_t j) {
    const int64_t width = model->width;
    switch (model->family) {
    case GAUSSIAN_FULL:
        return model->covariances[(state * width + i) * width + j];
    case GAUSSIAN_TIED:
        return model->covariances[i * width + j];
    case GAUSSIAN_DIAG:
        return i == j ? model->covariances[state * width + i] : 0;
    default:
        return i == j ? model->covariances[state] : 0;
    }
}

/* The chain rule: a joint density is a product of one-dimensional conditional ones. */
static void observe(int64_t width, int64_t column, double value, conditioned_gaussian *belief) {
    double shared[MAX_GAUSSIAN_WIDTH];
    memcpy(shared, belief->covariance[column], sizeof shared);
    const double variance = shared[column];
    const double surprise = value - belief->mean[column];
    belief->log_density -= (log(2 * M_PI * variance) + surprise * surprise / variance) / 2;
    for (int64_t i = 0; i < width; ++i) {
        belief->mean[i] += shared[i] / variance * surprise;
        for (int64_t j = 0; j < width; ++j) {
            belief->covariance[i][j] -= shared[i] / variance * shared[j];
        }
    }
}

void condition_gaussian(const hmm *model, int64_t state, const double *row,
                        conditioned_gaussian *result) {
    const int64_t width = model->width;
    assert_that(width <= MAX_GAUSSIAN_WIDTH, "too many columns");
    /* Work relative to the state's mean, which may be large beside the spread. */
    const double *origin = model->emissions + state * width;
    result->log_density = 0;
    for (int64_t i = 0; i < width; ++i) {
        result->mean[i] = 0;
        for (int64_t j = 0; j < width; ++j) {
            result->covariance[i][j] = covariance_entry(model, state, i, j);
        }
    }
    for (int64_t i = 0; i < width; ++i) {
        if (!isnan(row[i])) {
            observe(width, i, row[i] - origin[i], result);
        }
    }
    for (int64_t i = 0; i < width; ++i) {
        result->mean[i] += origin[i];
    }
}

/* Extended precision absorbs the cancellation at large rates. */
static double log_poisson(const double *rates, const double *counts, int64_t width) {
    long double total = 0;
    for (int64_t i = 0; i < width; ++i) {
        if (!isnan(counts[i])) {
            total += counts[i] > 0 ? counts[i] * logl(rates[i]) - lgammal(counts[i] + 1) : 0;
            total -= rates[i];
        }
    }
    return (double)total;
}

static double log_density(const hmm *model, int64_t state, const double *row) {
    conditioned_gaussian gaussian;
    switch (model->family) {
    case LIKELIHOOD:
        return log(row[state]);
    case LOG_LIKELIHOOD:
        return row[state];
    case CATEGORICAL:
        return isnan(*row) ? 0 : log(model->emissions[state * model->width + (int64_t)*row]);
    case POISSON:
        return log_poisson(model->emissions + state * model->width, row, model->width);
    default:
        condition_gaussian(model, state, row, &gaussian);
        return gaussian.log_density;
    }
}

double log_step(const problem *given, int64_t row, int64_t previous, int64_t state) {
    const hmm *model = &given->model;
    if ((given->labels && given->labels[row] >= 0 && given->labels[row] != (double)state) ||
        (given->allowed && given->allowed[row * model->states + state] == 0)) {
        return -INFINITY;
    }
    const double *entry =
        previous < 0 ? model->initial : model->transitions + previous * model->states;
    return log(entry[state]) + log_density(model, state, given->values + row * column_count(model));
}
