/* More about the hidden path: the k best, draws, counts and gradients. Part of <markov/markov.h>.
 */
#ifndef MARKOV_POSTERIOR_H
#define MARKOV_POSTERIOR_H

#include <markov/inference.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Gives the `count` most probable paths of each sequence, the best first. Row p of `paths` (count x
 * rows, of a signed type) holds path p of every sequence, and row p of `log_probabilities` (count x
 * sequences) their joint log-probabilities with the observations. Where a sequence has fewer
 * possible paths, the rest are -1 and -inf.
 *
 * Row 0, `log_probability` and `each` are those of markov_viterbi() in float64. Later paths with
 * equal log-probabilities are in order of their last state, then of the one before, and so on.
 */
MARKOV_API markov_status
markov_best_paths(const markov_model *model, const markov_observations *observations, int64_t count,
                  const markov_call_options *options, const markov_array *paths,
                  const markov_array *log_probabilities, double *log_probability,
                  const markov_sequence_results *each, markov_report *report);

/**
 * Draws `count` independent paths, given the observations, into the rows of `paths` (count x rows,
 * of a signed type). A larger count only adds rows. It runs in float64, and treats an impossible
 * sequence as markov_viterbi() does.
 */
MARKOV_API markov_status markov_sample_paths(const markov_model *model,
                                             const markov_observations *observations, int64_t count,
                                             uint64_t seed, const markov_call_options *options,
                                             const markov_array *paths, double *log_likelihood,
                                             const markov_sequence_results *each,
                                             markov_report *report);

/**
 * Gives the expected number of times that each transition was taken, summed over the sequences.
 * `counts` has the shape of the parameter "transitions". An impossible sequence leaves no sum, so
 * it is always refused, before anything is written.
 */
MARKOV_API markov_status markov_transition_counts(
    const markov_model *model, const markov_observations *observations,
    const markov_call_options *options, const markov_array *counts, double *log_likelihood,
    const markov_sequence_results *each, markov_report *report);

/**
 * Gives the derivative of the log-likelihood by each row's log-density in each state (rows x
 * states), which equals the smoothed probability. It is 0 where a state is impossible, and
 * throughout an impossible sequence, which scores -inf and is no error.
 */
MARKOV_API markov_status markov_emission_gradient(
    const markov_model *model, const markov_observations *observations,
    const markov_call_options *options, const markov_array *gradient, double *log_likelihood,
    const markov_sequence_results *each, markov_report *report);

#ifdef __cplusplus
}
#endif

#endif
