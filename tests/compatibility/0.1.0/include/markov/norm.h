/* Batch and layer normalisation of arrays. Part of <markov/markov.h>. */
#ifndef MARKOV_NORM_H
#define MARKOV_NORM_H

#include <markov/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Both compute (x - mean) / sqrt(variance + epsilon) * scale + shift, with a scale and a shift for
 * each of C channels. The input has rank 2 or more. No value may be beyond 1e140, or 1e38 in
 * float32. Sums are taken in float64, and the rest in float32 only if the engine asks for that and
 * the input is float32.
 */
typedef struct markov_norm_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
    /** Each C. The defaults are ones and zeros. */
    const markov_array *scale;
    const markov_array *shift;
    /** The default is 1e-5. */
    double epsilon;
    /**
     * The rest is for batch normalisation alone. Zero means that the channels are the last
     * dimension; otherwise they are the second, and those after it are the spatial extent.
     */
    int32_t channels_first;
    /** Non-zero takes each channel's mean and variance from the input, and zero the running ones.
     */
    int32_t training;
    /**
     * Each C, and optional when training. markov_batch_norm() then moves them, in place, towards
     * the input's mean and unbiased variance.
     */
    const markov_array *running_mean;
    const markov_array *running_variance;
    /** How far they then move. The default is 0.1. */
    double running_rate;
    /** Optional, when training: markov_batch_norm() writes the C means and variances it used. */
    const markov_array *batch_mean;
    const markov_array *batch_variance;
} markov_norm_options;

/** Where the derivatives go. Each is optional, and has the shape of what it is taken by. */
typedef struct markov_norm_gradients {
    uint64_t struct_size;
    const markov_array *input;
    const markov_array *scale;
    const markov_array *shift;
} markov_norm_gradients;

typedef struct markov_norm_report {
    uint64_t struct_size;
    /** The time of the arithmetic, without the checks and the copies to and from the device. */
    double seconds;
} markov_norm_report;

/** Normalises each channel over all other dimensions. `output` may be `input`. */
MARKOV_API markov_status markov_batch_norm(markov_engine *engine, const markov_array *input,
                                           const markov_norm_options *options,
                                           const markov_array *output,
                                           markov_norm_report *norm_report, markov_report *report);

/** Carries the derivatives by the output back, for the same input and options. */
MARKOV_API markov_status markov_batch_norm_backward(
    markov_engine *engine, const markov_array *input, const markov_array *output_gradient,
    const markov_norm_options *options, const markov_norm_gradients *gradients,
    markov_norm_report *norm_report, markov_report *report);

/** Normalises over the last dimension, which holds the channels. `output` may be `input`. */
MARKOV_API markov_status markov_layer_norm(markov_engine *engine, const markov_array *input,
                                           const markov_norm_options *options,
                                           const markov_array *output,
                                           markov_norm_report *norm_report, markov_report *report);

MARKOV_API markov_status markov_layer_norm_backward(
    markov_engine *engine, const markov_array *input, const markov_array *output_gradient,
    const markov_norm_options *options, const markov_norm_gradients *gradients,
    markov_norm_report *norm_report, markov_report *report);

#ifdef __cplusplus
}
#endif

#endif
