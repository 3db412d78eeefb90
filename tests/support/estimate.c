/* The textbook M-steps. Rows that are wholly missing count for nothing. Independent columns use
 * the entries that were observed; correlated ones use the expectations of the missing entries. */
#include "support/density.h"
#include "support/enumerate.h"

/** One state's view of the data. */
typedef struct state_rows {
    const problem *given;
    const double *smoothed;
    int64_t state;
} state_rows;

static bool is_correlated(emission_family family) {
    return family == GAUSSIAN_FULL || family == GAUSSIAN_TIED;
}

/** Completes a row in `result`, and returns the weight of its entry `i`. */
static double expect_row(const state_rows *of, int64_t row, int64_t i,
                         conditioned_gaussian *result) {
    const hmm *model = &of->given->model;
    const double *values = of->given->values + row * column_count(model);
    bool counts = !isnan(values[model->family == CATEGORICAL ? 0 : i]);
    memset(result, 0, sizeof *result);
    if (is_correlated(model->family)) {
        condition_gaussian(model, of->state, values, result);
        for (int64_t column = 0; column < model->width; ++column) {
            counts = counts || !isnan(values[column]);
        }
    } else if (counts) {
        result->mean[i] = model->family == CATEGORICAL ? *values == (double)i : values[i];
    }
    return counts ? of->smoothed[row * model->states + of->state] : 0;
}

static double estimate_mean(const state_rows *of, int64_t i) {
    const hmm *model = &of->given->model;
    conditioned_gaussian expected;
    double sum = 0;
    double total = 0;
    for (int64_t row = 0; row < of->given->rows; ++row) {
        const double weight = expect_row(of, row, i, &expected);
        sum += weight * expected.mean[i];
        total += weight;
    }
    return total > 0 ? sum / total : model->emissions[of->state * model->width + i];
}

/** Where entry (i, j) of a state's scatter is pooled, or -1 if the family leaves it out. */
static int64_t covariance_slot(const hmm *model, int64_t state, int64_t i, int64_t j) {
    if (is_correlated(model->family)) {
        const int64_t matrix = model->family == GAUSSIAN_FULL ? state : 0;
        return (matrix * model->width + i) * model->width + j;
    }
    if (i != j || !is_gaussian(model->family)) {
        return -1;
    }
    return model->family == GAUSSIAN_DIAG ? state * model->width + i : state;
}

static void add_scatter(const state_rows *of, const hmm *fitted, double *totals) {
    const int64_t width = fitted->width;
    const double *means = fitted->emissions + of->state * width;
    conditioned_gaussian expected;
    for (int64_t entry = 0; entry < width * width; ++entry) {
        const int64_t i = entry / width;
        const int64_t j = entry % width;
        const int64_t slot = covariance_slot(fitted, of->state, i, j);
        for (int64_t row = 0; slot >= 0 && row < of->given->rows; ++row) {
            const double weight = expect_row(of, row, i, &expected);
            const double product = (expected.mean[i] - means[i]) * (expected.mean[j] - means[j]);
            fitted->covariances[slot] += weight * (product + expected.covariance[i][j]);
            totals[slot] += weight;
        }
    }
}

void estimate_emissions(const problem *given, const double *smoothed, const hmm *fitted) {
    double *totals = SCRATCH(double, covariance_count(fitted));
    for (int64_t state = 0; !is_supplied(fitted->family) && state < fitted->states; ++state) {
        const state_rows of = {given, smoothed, state};
        for (int64_t i = 0; i < fitted->width; ++i) {
            fitted->emissions[state * fitted->width + i] = estimate_mean(&of, i);
        }
        add_scatter(&of, fitted, totals);
    }
    for (int64_t i = 0; i < covariance_count(fitted); ++i) {
        fitted->covariances[i] =
            totals[i] > 0 ? fitted->covariances[i] / totals[i] : given->model.covariances[i];
    }
}
