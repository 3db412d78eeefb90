/* Questions about a chain with N states. Part of <markov/markov.h>. */
#ifndef MARKOV_ANALYSIS_H
#define MARKOV_ANALYSIS_H

#include <markov/chain.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Structure ------------------------------------------------------------------------------- */

typedef enum markov_state_kind {
    /** The chain leaves it for good in the end. */
    MARKOV_STATE_TRANSIENT = 0,
    /** It is one of several states in a closed class. */
    MARKOV_STATE_RECURRENT = 1,
    /** It is a closed class by itself, and so recurrent too. */
    MARKOV_STATE_ABSORBING = 2
} markov_state_kind;

typedef struct markov_structure_report {
    uint64_t struct_size;
    /** The communicating classes. A chain with one is irreducible. */
    int64_t classes;
    /** Those that the chain cannot leave. With one, the stationary distribution is unique. */
    int64_t closed_classes;
    int64_t transient_states;
    int64_t absorbing_states;
    /** Non-zero if a closed class has a period above 1. */
    int32_t periodic;
} markov_structure_report;

/**
 * Gives each state's communicating class, its markov_state_kind, and its period, which is 0 if it
 * cannot return to itself. Each output is a vector of N, or NULL. The closed classes are numbered
 * first and then the others, both in the order of their lowest states.
 */
MARKOV_API markov_status markov_classify(const markov_chain *chain,
                                         const markov_call_options *options,
                                         const markov_array *classes, const markov_array *kinds,
                                         const markov_array *periods,
                                         markov_structure_report *structure);

/**
 * Finds the stationary distribution of each closed class. No two share a state, so one vector of N
 * holds them all: it sums to 1 over each closed class, and is 0 in transient states.
 */
MARKOV_API markov_status markov_stationary(const markov_chain *chain,
                                           const markov_converge_options *options,
                                           const markov_array *distributions,
                                           markov_converge_report *converge_report,
                                           markov_report *report);

typedef struct markov_balance_report {
    uint64_t struct_size;
    /** Non-zero if `imbalance` is within the tolerance. */
    int32_t reversible;
    /**
     * The largest difference between the stationary flows in the two directions between two
     * recurrent states, as a share of the larger flow: 1 if a transition has no way back.
     */
    double imbalance;
    /** The pair of states that has it, with the larger flow from `source`; or -1 if it is 0. */
    int64_t source;
    int64_t target;
} markov_balance_report;

/** Tests detailed balance in every closed class. A `tolerance` of 0 means 1e-9. */
MARKOV_API markov_status markov_reversibility(const markov_chain *chain, double tolerance,
                                              const markov_call_options *options,
                                              markov_balance_report *balance);

/* ---- Passage --------------------------------------------------------------------------------- */

/*
 * In these calls, the tolerance and the error estimate of an iteration are for the largest error
 * of a probability, and for that of a time or a count of visits relative to the largest one.
 */

/**
 * From each state, the probability of ending in each closed class (N x closed classes, numbered as
 * by markov_classify()), and the mean steps until it enters one (N). Either output may be NULL.
 */
MARKOV_API markov_status markov_absorption(const markov_chain *chain,
                                           const markov_converge_options *options,
                                           const markov_array *probabilities,
                                           const markov_array *times,
                                           markov_converge_report *converge_report,
                                           markov_report *report);

/**
 * From each state, the probability of ever being in one of the states that `targets` lists, and
 * the mean steps until then: 0 in a target, and infinite unless the probability is exactly 1.
 * `avoided`, if not NULL, lists states that end the attempt, which makes the probabilities a
 * committor. Each output is a vector of N, or NULL.
 */
MARKOV_API markov_status markov_hitting(
    const markov_chain *chain, const markov_array *targets, const markov_array *avoided,
    const markov_converge_options *options, const markov_array *probabilities,
    const markov_array *times, markov_converge_report *converge_report, markov_report *report);

/**
 * The mean visits to each state from `start`, the start included: infinite in the recurrent states
 * that it can reach. `start` is as for markov_step(), and `visits` has its shape. From the identity
 * matrix, the transient rows and columns are the fundamental matrix.
 */
MARKOV_API markov_status markov_visits(const markov_chain *chain, const markov_array *start,
                                       const markov_converge_options *options,
                                       const markov_array *visits,
                                       markov_converge_report *converge_report,
                                       markov_report *report);

/**
 * The mean first-passage times (N x N), from the row's state to the column's: 0 on the diagonal,
 * and infinite where arrival is not certain. They come from elimination.
 */
MARKOV_API markov_status markov_passage_times(const markov_chain *chain,
                                              const markov_call_options *options,
                                              const markov_array *times);

/* ---- Mixing ---------------------------------------------------------------------------------- */

typedef struct markov_spectrum_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
    /** The bound on each eigenpair's residual in an iteration. The default is 1e-10. */
    double tolerance;
    /** The most matrix products that an iteration may take. The default is 10,000. */
    int64_t max_steps;
} markov_spectrum_options;

typedef struct markov_spectrum_report {
    uint64_t struct_size;
    /** Non-zero if every eigenvalue was found. Not converging is no error. */
    int32_t converged;
    /** The matrix products of an iteration; 0 for a direct method. */
    int64_t steps;
    /** 1 less the second largest modulus: exactly 0 if periodic, or with several closed classes. */
    double gap;
    /** 1 / gap. */
    double relaxation_time;
} markov_spectrum_report;

/**
 * The `count` eigenvalues of largest modulus, from 1 to N of them, as a row each of the real and
 * the imaginary part (count x 2). They descend by modulus, then by real part, then by imaginary
 * part. `eigenvalues` may be NULL.
 */
MARKOV_API markov_status markov_eigenvalues(const markov_chain *chain, int64_t count,
                                            const markov_spectrum_options *options,
                                            const markov_array *eigenvalues,
                                            markov_spectrum_report *spectrum,
                                            markov_report *report);

/**
 * The fewest steps after which, from every state, the total-variation distance to the stationary
 * distribution is at most `threshold`, where 0 means 0.25. It is infinite if they never are. The
 * call holds powers of the matrix, which are dense even if the chain is not.
 */
MARKOV_API markov_status markov_mixing_time(const markov_chain *chain, double threshold,
                                            const markov_call_options *options, double *steps,
                                            markov_report *report);

#ifdef __cplusplus
}
#endif

#endif
