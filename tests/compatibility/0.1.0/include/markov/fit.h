/* Fitting a hidden Markov model. Part of <markov/markov.h>. */
#ifndef MARKOV_FIT_H
#define MARKOV_FIT_H

#include <markov/data.h>
#include <markov/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How a fit treats the initial distribution, which all sequences share. */
typedef enum markov_initial {
    MARKOV_INITIAL_FREE = 0,
    MARKOV_INITIAL_UNIFORM = 1,
    /** Tied to the stationary distribution of the transitions. */
    MARKOV_INITIAL_STATIONARY = 2
} markov_initial;

typedef struct markov_fit_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
    /** As in markov_model_spec. The default is that of `start`, else "gaussian". */
    const char *family;
    const char *covariance;
    /** The alphabet's size. The default is `symbol_name_count`, else the largest symbol plus 1. */
    int64_t symbols;
    /** Continue from this model instead of searching. Its states keep their order. */
    const markov_model *start;
    /** The names of the parameters of `start` to hold fixed, separated by commas. */
    const char *fixed;
    /** A markov_initial. */
    int32_t initial;
    uint64_t seed;
    /** The starts that the search tries. The default falls as the data grows. */
    int64_t starts;
    /** The most rounds of any one run. The default is 10,000. */
    int64_t max_rounds;
    /**
     * A run has converged when a round gains less log-likelihood than this. The default is 1e-9 for
     * each row (1e-6 in float32). A negative value runs all `max_rounds`.
     */
    double tolerance;
    /** The least variance, in the data's units. The default is 1e-12 of each column's variance. */
    double variance_floor;
    /** Names for the new model, as in markov_model_spec. The default is those of `start`. */
    const char *const *column_names;
    int64_t column_name_count;
    const char *const *symbol_names;
    int64_t symbol_name_count;
    /**
     * Imagined observations that every M-step adds to the real ones. The fit then maximises, and
     * `tolerance` judges, the log-likelihood plus the log-prior. Each array broadcasts to the shape
     * given here, so a scalar will do, and one that is left out is 0.
     *
     * - "initial", "transitions", "probabilities", "weights": pseudo-counts, shaped like the
     *   parameter and not negative. They are a Dirichlet's concentrations less 1.
     * - "stickiness" (N): further pseudo-counts for staying in each state.
     * - "means" (N x D): where each mean is drawn to, as if by "means_weight" rows (full and tied
     *   N, otherwise N x D).
     * - "covariances_scatter" (full N x D x D, tied D x D, otherwise N x D): the summed squared
     *   deviations of "covariances_weight" rows (tied 1, otherwise N).
     * - "rates_total": the summed counts of "rates_weight" rows (both N x D).
     * - "rates_shared_total", "rates_shared_weight": likewise, but a state takes only its share of
     *   them, which is its share of the real rows. They have no log-prior.
     *
     * A mixture has a Gaussian's priors for each component, so N becomes N x M; a tied one has its
     * covariance's prior for each state. A regression has those of its variances.
     */
    const markov_parameter *priors;
    int64_t prior_count;
    /**
     * If not 0, the observations' one covariate chooses among so many matrices of transitions.
     * Otherwise any covariates make the transitions a multinomial logit, centred on their means.
     * The default is that of `start`. Fixing a logit's "transitions" fixes its slopes too.
     */
    int64_t transition_matrices;
    const char *const *covariate_names;
    int64_t covariate_name_count;
    /** For "gaussian_mixture": the components of each state. The default is 2. */
    int64_t components;
    /** For "regression": the earlier values of the response that are regressors too. */
    int64_t lags;
    /**
     * Optional: makes the call collective. Each rank gives its own sequences, of which it may have
     * none, and the same options. All get the same model and the same markov_fit_report.
     */
    const markov_executor *executor;
    /** Optional: the path of a file that is replaced, atomically and by rank 0, as the fit goes on.
     */
    const char *checkpoint;
    /** The rounds between checkpoints. The default is 5. */
    int64_t checkpoint_rounds;
    /**
     * Non-zero continues from `checkpoint` if that file exists, on any number of ranks. It is
     * refused if it comes from other data, or other options than `max_rounds`.
     */
    int32_t resume;
} markov_fit_options;

typedef struct markov_fit_report {
    uint64_t struct_size;
    /** The log-likelihood of the returned model. */
    double log_likelihood;
    double aic;
    /** Its sample size is the rows that are not wholly missing; for a regression, that lack
     * nothing. */
    double bic;
    /** The degrees of freedom that were fitted. */
    int64_t free_parameters;
    /** The rounds of the run that gave the returned model. */
    int64_t rounds;
    /** Non-zero only if that run met the stopping rule. Not converging is no error. */
    int32_t converged;
    int64_t starts;
    /** The starts, the best included, that came within 0.01 of the best log-likelihood. */
    int64_t agreeing_starts;
    /** The starts that were discarded because a state collapsed onto a few points. */
    int64_t collapsed_starts;
    /** The states that no observation belongs to. Only priors move their emission parameters. */
    int64_t unused_states;
    /** The states with a variance at the floor. */
    int64_t floored_states;
    /** The states whose covariance was singular and received a ridge. */
    int64_t ridged_states;
    /** Those of `rounds` that a checkpoint had already taken. */
    int64_t resumed_rounds;
    /** Non-zero if the progress callback stopped it. */
    int32_t stopped;
} markov_fit_report;

/**
 * Fits a model by Baum-Welch. By default it tries many starts and carries the best to convergence,
 * then orders the states: by the first column's mean or rate, or by the mean symbol, unless priors
 * or known states tell them apart. `states` may be 0 where `start`, a likelihood family or known
 * states settle it. An impossible sequence is refused.
 */
MARKOV_API markov_status markov_fit(markov_engine *engine, const markov_observations *observations,
                                    int64_t states, const markov_fit_options *options,
                                    markov_model **model, markov_fit_report *fit_report,
                                    markov_report *report);

#ifdef __cplusplus
}
#endif

#endif
