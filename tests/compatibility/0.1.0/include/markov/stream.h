/* Filtering observations as they arrive. Part of <markov/markov.h>. */
#ifndef MARKOV_STREAM_H
#define MARKOV_STREAM_H

#include <markov/data.h>
#include <markov/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * The filter of one sequence that grows, in constant memory. It runs on the calling thread in
 * float64, whatever the engine's device and precision, and does not need its model to stay alive.
 *
 * Calls on one stream from several threads take turns. A call that fails leaves it as it was.
 */
typedef struct markov_stream markov_stream;

typedef struct markov_stream_options {
    uint64_t struct_size;
    /** How many steps markov_stream_smoothed() may look back, up to 1,000,000. */
    int64_t lag;
} markov_stream_options;

MARKOV_API markov_status markov_stream_create(const markov_model *model,
                                              const markov_stream_options *options,
                                              markov_stream **stream);

MARKOV_API void markov_stream_destroy(markov_stream *stream);

/**
 * Adds one observation, in which NaN is missing. One that the model gives probability zero is
 * refused with MARKOV_ERROR_IMPOSSIBLE.
 */
MARKOV_API markov_status markov_stream_push(markov_stream *stream, const double *values,
                                            int64_t columns);

/** Adds all the rows of one sequence or, if it fails or is cancelled, none. */
MARKOV_API markov_status markov_stream_push_block(markov_stream *stream,
                                                  const markov_observations *observations,
                                                  const markov_call_options *options);

typedef struct markov_stream_info {
    uint64_t struct_size;
    int64_t lag;
    /** The observations so far. */
    int64_t steps;
    /** Their log-likelihood. */
    double log_likelihood;
} markov_stream_info;

MARKOV_API markov_status markov_stream_describe(const markov_stream *stream,
                                                markov_stream_info *info);

/** Gives the latest step's state probabilities. There must have been a step. */
MARKOV_API markov_status markov_stream_filtered(const markov_stream *stream,
                                                const markov_array *probabilities);

/**
 * Gives the state probabilities of the step that is `lag` before the latest, given all so far.
 * `lag` must be at most the stream's, and less than its steps. The time is in proportion to it.
 */
MARKOV_API markov_status markov_stream_smoothed(const markov_stream *stream, int64_t lag,
                                                const markov_array *probabilities);

/** Writes the stream's state as JSON. The file is replaced whole or not at all. */
MARKOV_API markov_status markov_stream_save(const markov_stream *stream, const char *path);

/** Resumes a saved stream, bit for bit. Any model but the one that it ran on is refused. */
MARKOV_API markov_status markov_stream_load(const markov_model *model, const char *path,
                                            markov_stream **stream);

/** Gives the text that markov_stream_save() writes. Valid until this thread next calls this. */
MARKOV_API markov_status markov_stream_to_json(const markov_stream *stream, const char **json);

MARKOV_API markov_status markov_stream_from_json(const markov_model *model, const char *json,
                                                 markov_stream **stream);

#ifdef __cplusplus
}
#endif

#endif
