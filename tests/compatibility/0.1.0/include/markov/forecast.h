/* Forecasts and pseudo-residuals. Part of <markov/markov.h>. */
#ifndef MARKOV_FORECAST_H
#define MARKOV_FORECAST_H

#include <markov/inference.h>
#include <markov/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * What to forecast. Each output has an entry for each sequence and each step from 1 to the horizon,
 * and may be NULL. Dimensions of extent 1 may be left out.
 */
typedef struct markov_forecast_outputs {
    uint64_t struct_size;
    /** The state probabilities: sequences x horizon x states. */
    const markov_array *probabilities;
    /** The mean of each column: sequences x horizon x columns. */
    const markov_array *means;
    /**
     * The least value of each column at which its distribution function reaches each level:
     * sequences x horizon x columns x levels.
     */
    const markov_array *quantiles;
    /** For the quantiles: a vector of probabilities, above 0 and below 1. */
    const markov_array *levels;
} markov_forecast_outputs;

/**
 * Forecasts from the end of each sequence; step 1 of an empty one has the initial distribution.
 * Means or quantiles that the model cannot give exactly are refused with MARKOV_ERROR_UNSUPPORTED.
 * The other results are those of markov_filter().
 */
MARKOV_API markov_status
markov_forecast(const markov_model *model, const markov_observations *observations, int64_t horizon,
                const markov_call_options *options, const markov_forecast_outputs *outputs,
                double *log_likelihood, const markov_sequence_results *each, markov_report *report);

/** The same from the end of a stream, which counts as one sequence. */
MARKOV_API markov_status markov_stream_forecast(const markov_stream *stream, int64_t horizon,
                                                const markov_call_options *options,
                                                const markov_forecast_outputs *outputs);

/** The observations against which a pseudo-residual judges a row. */
typedef enum markov_residual_kind {
    /** All the other rows of its sequence. */
    MARKOV_RESIDUAL_ORDINARY = 0,
    /** The rows before it. */
    MARKOV_RESIDUAL_FORECAST = 1
} markov_residual_kind;

/**
 * Gives each value's pseudo-residual (rows x columns): the standard normal quantile of its
 * conditional distribution function or, for a discrete value, of the middle of that function's
 * jump. A missing value gives NaN. `kind` is a markov_residual_kind. The other results are those of
 * markov_filter().
 */
MARKOV_API markov_status markov_residuals(const markov_model *model,
                                          const markov_observations *observations, int32_t kind,
                                          const markov_call_options *options,
                                          const markov_array *residuals, double *log_likelihood,
                                          const markov_sequence_results *each,
                                          markov_report *report);

#ifdef __cplusplus
}
#endif

#endif
