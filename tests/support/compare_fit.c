/* A fitted parameter is an average weighted by smoothed probabilities. It is held to their bound,
 * in units of the data's spread, and divided by the total weight where that is less than one row.
 */
#include "support/compare.h"

typedef struct state_weight {
    /** Of the rows that have a successor. */
    double leaving;
    /** Of the observed rows, in the column where that is least. */
    double emitting;
} state_weight;

static state_weight weight_of(const problem *given, const double *smoothed, int64_t state) {
    const int64_t states = given->model.states;
    const int64_t columns = column_count(&given->model);
    state_weight weight = {0, INFINITY};
    for (int64_t i = 0, first = 0; i < sequence_count(given);
         first += sequence_length(given, i++)) {
        for (int64_t row = first; row < first + sequence_length(given, i) - 1; ++row) {
            weight.leaving += smoothed[row * states + state];
        }
    }
    for (int64_t column = 0; column < columns; ++column) {
        double total = 0;
        for (int64_t row = 0; row < given->rows; ++row) {
            total +=
                isnan(given->values[row * columns + column]) ? 0 : smoothed[row * states + state];
        }
        weight.emitting = fmin(weight.emitting, total);
    }
    return weight;
}

/** The largest standard deviation of a column, or 1 if that is more. */
static double spread_of(const problem *given) {
    const int64_t columns = column_count(&given->model);
    double spread = 1;
    for (int64_t column = 0; column < columns; ++column) {
        double count = 0;
        double mean = 0;
        double squares = 0;
        for (int64_t row = 0; row < given->rows; ++row) {
            const double value = given->values[row * columns + column];
            if (!isnan(value)) {
                const double change = value - mean;
                mean += change / ++count;
                squares += change * (value - mean);
            }
        }
        spread = fmax(spread, sqrt(squares / fmax(count, 1)));
    }
    return spread;
}

/** Beyond `tolerance`, a few units of rounding are allowed, which matter for data far from 0. */
static void compare_row(const char *name, int64_t row, int64_t width, const double *actual,
                        const double *right, double tolerance) {
    for (int64_t i = row * width; i < (row + 1) * width; ++i) {
        assert_that(is_near(actual[i], right[i], tolerance + 1e-15 * fabs(right[i])),
                    "EM: entry %lld of row %lld of the %s is %.17g, not within %g of %.17g",
                    (long long)(i % width), (long long)row, name, actual[i], tolerance, right[i]);
    }
}

void assert_fitted_near(const target *on, const problem *given, const hmm *fitted,
                        const answers *right) {
    const hmm *expected = &right->of[EM_ROUND].fitted;
    const emission_family family = fitted->family;
    const int64_t states = fitted->states;
    const double bound = probability_tolerance(on);
    const double spread = is_gaussian(family) || family == POISSON ? spread_of(given) : 1;
    compare_row("initial", 0, states, fitted->initial, expected->initial, bound);
    for (int64_t state = 0; state < states; ++state) {
        const state_weight weight = weight_of(given, right->of[SMOOTH].output, state);
        const double emission_bound = bound * spread / fmin(1, weight.emitting);
        compare_row("transitions", state, states, fitted->transitions, expected->transitions,
                    bound / fmin(1, weight.leaving));
        compare_row("emissions", state, fitted->width, fitted->emissions, expected->emissions,
                    emission_bound);
        if (family != GAUSSIAN_TIED) {
            compare_row("covariances", state, covariance_count(fitted) / states,
                        fitted->covariances, expected->covariances, emission_bound * spread);
        }
    }
    if (family == GAUSSIAN_TIED) {
        compare_row("covariances", 0, covariance_count(fitted), fitted->covariances,
                    expected->covariances, bound * spread * spread);
    }
    for (int64_t i = 0; i < states * states; ++i) {
        assert_that(given->model.transitions[i] > 0 || fitted->transitions[i] == 0,
                    "EM: a forbidden transition became %g", fitted->transitions[i]);
    }
}
