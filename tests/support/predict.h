/* What the tests of streams, forecasts and pseudo-residuals share. */
#ifndef MARKOV_TESTS_PREDICT_H
#define MARKOV_TESTS_PREDICT_H

#include "support/problem.h"

/** A scratch model from a family and the inside of its "parameters", with ' in place of ". */
markov_model *written_model(markov_engine *engine, const char *family, const char *parameters);

/** Chains for written_model(). */
#define ONE_STATE "'transitions': [[1]], "
#define MIXING "'initial': [0.6, 0.4], 'transitions': [[0.9, 0.1], [0.3, 0.7]], "
#define STAYING "'transitions': [[1, 0], [0, 1]], "

/** One sequence of float64, in place. */
markov_observations rows_of(const double *values, int64_t rows, int64_t columns);

/** A scratch stream. */
markov_stream *new_stream(const markov_model *model, int64_t lag);

/** In scratch memory. */
double *residuals_of(const markov_model *model, markov_observations observations,
                     markov_residual_kind kind, markov_report *report);

/** The tests' own marginal distribution function, for the families that draw observations. */
double marginal_cdf(const hmm *model, int64_t state, int64_t column, double value);

/** The first `rows` rows of one sequence in scratch memory, missing beyond its end. */
problem cut_or_padded(const problem *given, int64_t rows);

#endif
