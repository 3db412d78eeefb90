/* The tests' own emission densities, by other methods than the library's. */
#ifndef MARKOV_TESTS_DENSITY_H
#define MARKOV_TESTS_DENSITY_H

#include "support/problem.h"

enum { MAX_GAUSSIAN_WIDTH = 20 };

/** Entry (i, j) of the covariance matrix of a state, whatever its kind. */
double covariance_entry(const hmm *model, int64_t state, int64_t i, int64_t j);

/** A state's Gaussian, given the entries of a row that are not missing. */
typedef struct conditioned_gaussian {
    double log_density;
    /** The observed entries, and the expectations of the missing ones. */
    double mean[MAX_GAUSSIAN_WIDTH];
    double covariance[MAX_GAUSSIAN_WIDTH][MAX_GAUSSIAN_WIDTH];
} conditioned_gaussian;

void condition_gaussian(const hmm *model, int64_t state, const double *row,
                        conditioned_gaussian *result);

/** The log-probability of entering `state` from `previous` (-1 at the start) and emitting a row. */
double log_step(const problem *given, int64_t row, int64_t previous, int64_t state);

#endif
