/* Scoring, filtering, smoothing, decoding and sampling. Part of <markov/markov.h>. */
#ifndef MARKOV_INFERENCE_H
#define MARKOV_INFERENCE_H

#include <markov/data.h>
#include <markov/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Optional outputs with an entry for each sequence. Either pointer may be NULL.
 *
 * An impossible sequence scores -inf and spoils only its own rows, which hold NaN or -1. Filtering,
 * smoothing and decoding then write every output and return MARKOV_ERROR_IMPOSSIBLE, naming the
 * first such sequence and its step, or MARKOV_OK if `impossible_steps` was given.
 */
typedef struct markov_sequence_results {
    uint64_t struct_size;
    /** The entries of each array, which must equal the number of sequences. */
    int64_t sequences;
    /** The log-likelihood; from markov_viterbi(), the joint log-probability with the path. */
    double *scores;
    /** The step at which the sequence became impossible, or -1 if it did not. */
    int64_t *impossible_steps;
} markov_sequence_results;

/** Gives the log-likelihood summed over sequences. Of the outputs, any may be NULL. */
MARKOV_API markov_status markov_score(const markov_model *model,
                                      const markov_observations *observations,
                                      const markov_call_options *options, double *log_likelihood,
                                      const markov_sequence_results *each, markov_report *report);

/**
 * A collective markov_score(). Each rank gives the same model and its own sequences, of which it
 * may have none. The total is that of all ranks, and the other outputs are this rank's.
 */
MARKOV_API markov_status markov_executor_score(
    const markov_executor *executor, const markov_model *model,
    const markov_observations *observations, const markov_call_options *options,
    double *log_likelihood, const markov_sequence_results *each, markov_report *report);

/** Gives each step's state probabilities (rows x states) given the observations up to it. */
MARKOV_API markov_status markov_filter(const markov_model *model,
                                       const markov_observations *observations,
                                       const markov_call_options *options,
                                       const markov_array *probabilities, double *log_likelihood,
                                       const markov_sequence_results *each, markov_report *report);

/** Gives each step's state probabilities (rows x states) given its whole sequence. */
MARKOV_API markov_status markov_smooth(const markov_model *model,
                                       const markov_observations *observations,
                                       const markov_call_options *options,
                                       const markov_array *probabilities, double *log_likelihood,
                                       const markov_sequence_results *each, markov_report *report);

/**
 * Gives the most probable state path (a vector with an entry for each row) and its joint
 * log-probability with the observations. Computed ties go to the lowest state. The path's type must
 * be signed, for the -1 of an impossible sequence.
 */
MARKOV_API markov_status markov_viterbi(const markov_model *model,
                                        const markov_observations *observations,
                                        const markov_call_options *options,
                                        const markov_array *path, double *log_probability,
                                        const markov_sequence_results *each, markov_report *report);

typedef struct markov_sample_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
    uint64_t seed;
    /** The rows of each sequence. NULL means one sequence that fills the outputs. */
    const int64_t *lengths;
    int64_t sequences;
    /** As in markov_observations, for a model whose transitions vary in time. */
    const markov_array *covariates;
    /** For "multinomial": the trials of each row, or one number for all. */
    const markov_array *trials;
    /**
     * For "regression": rows x R, which are copied into the values after the response. For its
     * lags, the responses before a sequence begins count as 0.
     */
    const markov_array *regressors;
} markov_sample_options;

/**
 * Draws observations (rows x columns, or a vector for one column) and their states (a vector).
 * One output may be NULL, and `values` must be for "network" and the two likelihood families.
 * Counts and symbols may go to an integer array. A seed gives the same draws on every device.
 */
MARKOV_API markov_status markov_sample(const markov_model *model,
                                       const markov_sample_options *options,
                                       const markov_array *values, const markov_array *states);

#ifdef __cplusplus
}
#endif

#endif
