/* Statuses, arrays, progress and reports: what every call uses. Part of <markov/markov.h>. */
#ifndef MARKOV_BASE_H
#define MARKOV_BASE_H

#include <stdint.h>

#if defined(__GNUC__) && !defined(SWIG)
#define MARKOV_API __attribute__((visibility("default")))
#else
#define MARKOV_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Status ---------------------------------------------------------------------------------- */

/** What became of a call. */
typedef enum markov_status {
    MARKOV_OK = 0,
    /** An argument, a parameter or an observation is not valid. */
    MARKOV_ERROR_INVALID_ARGUMENT = 1,
    /** A sequence has probability zero under the model. */
    MARKOV_ERROR_IMPOSSIBLE = 2,
    /** The request is valid, but this build, processor or model cannot serve it. */
    MARKOV_ERROR_UNSUPPORTED = 3,
    /** The named device is absent or has failed. */
    MARKOV_ERROR_DEVICE = 4,
    MARKOV_ERROR_OUT_OF_MEMORY = 5,
    /** A file could not be read or written, or an executor's transport failed. */
    MARKOV_ERROR_IO = 6,
    /** A saved file or string is broken, is from a newer release, or is of another model or fit. */
    MARKOV_ERROR_FORMAT = 7,
    /** A callback cancelled the call. Numeric outputs may be partly written. */
    MARKOV_ERROR_CANCELLED = 8,
    /** A fault in the library. */
    MARKOV_ERROR_INTERNAL = 9
} markov_status;

/** The message of this thread's latest failed call. Valid until its next failed call. */
MARKOV_API const char *markov_last_error(void);

/** The library's version, as "major.minor.patch". */
MARKOV_API const char *markov_version(void);

/* ---- Arrays ---------------------------------------------------------------------------------- */

/** Element types, in the machine's byte order. */
typedef enum markov_type {
    MARKOV_FLOAT64 = 1,
    MARKOV_FLOAT32 = 2,
    MARKOV_INT64 = 3,
    MARKOV_INT32 = 4,
    MARKOV_INT16 = 5,
    MARKOV_INT8 = 6,
    MARKOV_UINT8 = 7
} markov_type;

#define MARKOV_MAX_RANK 4

/**
 * A view of the caller's memory, in any order and with any strides.
 *
 * Inputs take every element type. Outputs of real numbers take MARKOV_FLOAT64 or MARKOV_FLOAT32,
 * and outputs of states take any integer type that can hold them. An output must not overlap an
 * input, except where a call says so.
 */
typedef struct markov_array {
    /** The first element. May be NULL when there are no elements. */
    void *data;
    /** A markov_type. */
    int32_t type;
    /** The number of dimensions, from 0 to MARKOV_MAX_RANK. */
    int32_t rank;
    int64_t shape[MARKOV_MAX_RANK];
    /** Bytes between neighbours along each dimension. All zero means packed, in C order. */
    int64_t strides[MARKOV_MAX_RANK];
} markov_array;

/** An array with the name of the parameter that it holds. */
typedef struct markov_parameter {
    const char *name;
    markov_array values;
} markov_parameter;

#ifndef SWIG
/** Describes `count` packed elements. */
static inline markov_array markov_vector(const void *data, markov_type type, int64_t count) {
    markov_array array = {(void *)data, (int32_t)type, 1, {count, 0, 0, 0}, {0, 0, 0, 0}};
    return array;
}

/** Describes a packed matrix in C order. */
static inline markov_array markov_matrix(const void *data, markov_type type, int64_t rows,
                                         int64_t columns) {
    markov_array array = {(void *)data, (int32_t)type, 2, {rows, columns, 0, 0}, {0, 0, 0, 0}};
    return array;
}
#endif

/* ---- Progress and reports -------------------------------------------------------------------- */

/** How far a call has come. The library owns it, and it is valid during the callback. */
typedef struct markov_progress {
    uint64_t struct_size;
    /** An estimate from 0 to 1 that never falls. */
    double fraction;
    /** In a fit, the finished rounds of the run being carried to convergence; otherwise 0. */
    int64_t round;
    /** In a fit, the best log-likelihood so far; otherwise, and before there is one, NaN. */
    double log_likelihood;
} markov_progress;

/** What a progress callback returns. Any other value counts as the one that has its sign. */
typedef enum markov_reply {
    MARKOV_REPLY_CONTINUE = 0,
    /** The call fails with MARKOV_ERROR_CANCELLED. */
    MARKOV_REPLY_CANCEL = 1,
    /** A fit or a training succeeds with what it has learnt so far. Any other call is cancelled. */
    MARKOV_REPLY_STOP = -1
} markov_reply;

/**
 * Runs on the calling thread: once before the work, then about 20 times a second, and in a fit also
 * before and after every round of the last run. It returns a markov_reply.
 */
typedef int32_t (*markov_progress_callback)(void *user_data, const markov_progress *progress);

/** Options of the calls that have no others. */
typedef struct markov_call_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
} markov_call_options;

/** The arithmetic of the recursions. Scores and statistics total in float64 under both. */
typedef enum markov_precision {
    MARKOV_PRECISION_FLOAT64 = 0,
    /** float32 where its error bounds hold, and float64 where they do not. */
    MARKOV_PRECISION_FLOAT32 = 1
} markov_precision;

/** What ran. After a fit, the counts are those of its last pass over the data. */
typedef struct markov_report {
    uint64_t struct_size;
    /** "cpu", "opencl" or "reference". */
    char backend[16];
    /** The name of the processor or device. */
    char device[128];
    /** On the CPU "baseline", "avx2" or "avx512"; otherwise empty. */
    char instruction_set[16];
    /** "narrow", "medium" or "wide"; empty when no tuned kernel ran. */
    char shape[16];
    /** The markov_precision that ran: float64 when float32 could not keep its bounds. */
    int32_t precision;
    /** The time chunks that the sequences were cut into; an uncut sequence is one. */
    int64_t chunks;
    /** The times that a chunk ran again because its guessed boundary did not stand. */
    int64_t reruns;
    /** The chunks that ran in log space because scaled probabilities could not be trusted. */
    int64_t wide_range_lanes;
    /** The steps by which chunks began early; 0 when they ran one after another. */
    int64_t warm_up;
    /** The sequences of probability zero. */
    int64_t impossible_sequences;
    /** Non-zero if "auto" chose a device that failed, so that the CPU did the work. */
    int32_t device_failed;
} markov_report;

#ifdef __cplusplus
}
#endif

#endif
