/* Observations. Part of <markov/markov.h>. */
#ifndef MARKOV_DATA_H
#define MARKOV_DATA_H

#include <markov/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A copy of some observations that is checked once and stays on the device between calls. */
typedef struct markov_data markov_data;

/**
 * The input of a call: either plain arrays, which are read in place, or a markov_data.
 *
 * A NaN is missing and is marginalised, also in part of a row. Among supplied likelihoods it is an
 * error.
 */
typedef struct markov_observations {
    uint64_t struct_size;
    /** If not NULL, stands for all the other fields, which must be zero. */
    const markov_data *data;
    /** A row for each step and a column for each feature. A vector is one column. */
    markov_array values;
    /** The rows of each sequence, in order; 0 is allowed. NULL means one sequence. */
    const int64_t *lengths;
    /** The entries of `lengths`. */
    int64_t sequences;
    /** Non-zero if values equal to `missing_code` are missing. */
    int32_t has_missing_code;
    /** For float32 values, it is rounded to float32 first. */
    double missing_code;
    /**
     * For a model whose transitions vary in time, and refused by any other: rows x covariates, or a
     * vector for one. A row governs the transition into it, so the first row of each sequence is
     * not read. No other may be missing, and `missing_code` does not apply.
     */
    const markov_array *covariates;
    /**
     * Optional: a vector with each row's state, or -1 or NaN where it is unknown. Every result is
     * then for the paths that agree, and a score is the joint log-probability with that.
     */
    const markov_array *labels;
    /** Optional, likewise: rows x states, with 1 where a row may be in a state and 0 elsewhere. */
    const markov_array *allowed;
} markov_observations;

MARKOV_API markov_status markov_data_create(markov_engine *engine,
                                            const markov_observations *observations,
                                            markov_data **data);

MARKOV_API void markov_data_destroy(markov_data *data);

typedef struct markov_data_info {
    uint64_t struct_size;
    int64_t rows;
    int64_t columns;
    int64_t sequences;
    /** The columns of its covariates. */
    int64_t covariates;
} markov_data_info;

MARKOV_API markov_status markov_data_describe(const markov_data *data, markov_data_info *info);

#ifdef __cplusplus
}
#endif

#endif
