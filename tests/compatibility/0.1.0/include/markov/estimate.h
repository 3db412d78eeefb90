/* From sequences of states to a chain, and back. Part of <markov/markov.h>. */
#ifndef MARKOV_ESTIMATE_H
#define MARKOV_ESTIMATE_H

#include <markov/chain.h>
#include <markov/data.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct markov_estimate_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
    /** Added to every count. A sparse chain adds it only to the transitions that were seen. */
    double pseudo_count;
    /** Optional, for a dense chain: states x states, also added to the counts. */
    const markov_array *pseudo_counts;
    /** The level of the confidence intervals, between 0 and 1. The default is 0.95. */
    double confidence;
    /** The rows from the start of a counted transition to its end. The default is 1. */
    int64_t lag;
    /** Non-zero makes a sparse chain, whose memory does not grow with the square of the states. */
    int32_t sparse;
    /** Optional: a distinct name for each state. */
    const char *const *state_names;
    int64_t state_name_count;
} markov_estimate_options;

typedef struct markov_estimate_report {
    uint64_t struct_size;
    /** The transitions that were counted. */
    int64_t transitions;
    /** Their log-probability under the chain. */
    double log_likelihood;
    /** The states from which no transition was seen. Without pseudo-counts they are absorbing. */
    int64_t never_left;
} markov_estimate_report;

/**
 * Estimates a chain from sequences of states, in one column. No transition is counted across
 * sequences, or from or to a missing value. If `states` is 0, it is the number of names, or without
 * names one more than the highest state seen. markov_chain_get() gives the counts and intervals.
 */
MARKOV_API markov_status markov_chain_estimate(markov_engine *engine,
                                               const markov_observations *observations,
                                               int64_t states,
                                               const markov_estimate_options *options,
                                               markov_chain **chain,
                                               markov_estimate_report *estimate_report);

typedef struct markov_simulate_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
    uint64_t seed;
    /** Non-negative weights from which each path draws its first state. NULL means equal ones. */
    const markov_array *start;
    /** In place of `start`: a vector with each path's first state. */
    const markov_array *first_states;
} markov_simulate_options;

/**
 * Fills `paths` with states: a row for each path, or a vector for one. A path begins with its first
 * state, and depends on the seed and its row but not on the shape, the threads or the device.
 */
MARKOV_API markov_status markov_simulate(const markov_chain *chain,
                                         const markov_simulate_options *options,
                                         const markov_array *paths);

#ifdef __cplusplus
}
#endif

#endif
