/* Standard errors, and choosing the number of states. Part of <markov/markov.h>. */
#ifndef MARKOV_ASSESSMENT_H
#define MARKOV_ASSESSMENT_H

#include <markov/fit.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What can be said of one entry of a parameter. */
typedef enum markov_entry_kind {
    /** It has a standard error. */
    MARKOV_ENTRY_REGULAR = 0,
    /** It was not fitted. Its error is 0. */
    MARKOV_ENTRY_FIXED = 1,
    /**
     * It is at the edge of its range, as a probability of 0 is, where standard errors do not apply.
     * Its error is NaN, and the others' take it as known.
     */
    MARKOV_ENTRY_BOUNDARY = 2,
    /**
     * It moves along a direction in which the log-likelihood does not curve down: the information
     * is singular, or the model is at no maximum. Its error is infinite.
     */
    MARKOV_ENTRY_UNDETERMINED = 3
} markov_entry_kind;

/** How the model was fitted. */
typedef struct markov_standard_error_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
    /** The names of the parameters that were held fixed, separated by commas. */
    const char *fixed;
    /** A markov_initial. The model's initial distribution must obey it. */
    int32_t initial;
} markov_standard_error_options;

typedef struct markov_standard_error_report {
    uint64_t struct_size;
    double log_likelihood;
    /** The entries that are MARKOV_ENTRY_BOUNDARY. */
    int64_t boundary_entries;
    /** The entries that are MARKOV_ENTRY_UNDETERMINED. */
    int64_t undetermined_entries;
    /**
     * How far off the maximum of the likelihood seems to be, in standard errors. The errors hold at
     * that maximum, so doubt them if this passes about 0.1.
     */
    double distance_to_maximum;
} markov_standard_error_report;

/**
 * Gives the standard errors of a model that was fitted to the observations, from the observed
 * information. `errors` is a vector with an element for each entry of each parameter, in the order
 * of markov_model_describe(). `kinds`, which may be NULL, is a vector of integers that takes
 * the markov_entry_kind of each. P free parameters take about P^2 scoring passes, in float64, and
 * more than 200 are refused.
 */
MARKOV_API markov_status markov_standard_errors(
    const markov_model *model, const markov_observations *observations,
    const markov_standard_error_options *options, const markov_array *errors,
    const markov_array *kinds, markov_standard_error_report *error_report, markov_report *report);

/**
 * Runs markov_fit() for each number of states from `least` to `most`, and returns the model with
 * the lowest BIC; of equals, the smallest. A fit in which every start collapsed is chosen only if
 * all are so. `candidates` is NULL, or an array of most - least + 1 reports, each with its
 * `struct_size` set. `report` is that of the chosen fit. There can be no `options.start` and no
 * checkpoint. It works down from `most`; if it is stopped, it chooses among the fits that it has,
 * and the other candidates have `stopped` set, no starts and a log-likelihood of NaN.
 */
MARKOV_API markov_status markov_choose_states(markov_engine *engine,
                                              const markov_observations *observations,
                                              int64_t least, int64_t most,
                                              const markov_fit_options *options,
                                              markov_model **model, markov_fit_report *candidates,
                                              markov_report *report);

#ifdef __cplusplus
}
#endif

#endif
