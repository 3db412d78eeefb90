/* Markov chains. Part of <markov/markov.h>. */
#ifndef MARKOV_CHAIN_H
#define MARKOV_CHAIN_H

#include <markov/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A dense or sparse transition matrix, with its copy on the device. */
typedef struct markov_chain markov_chain;

/** What becomes of a dangling state: one whose row is empty, or all zeros. */
typedef enum markov_dangling {
    /** MARKOV_DANGLING_RESTART if there is damping or a restart distribution; otherwise an error.
     */
    MARKOV_DANGLING_AUTO = 0,
    /** It moves to the restart distribution. */
    MARKOV_DANGLING_RESTART = 1,
    /** It moves to any state with equal probability. */
    MARKOV_DANGLING_UNIFORM = 2,
    /** It stays where it is. */
    MARKOV_DANGLING_STAY = 3
} markov_dangling;

typedef struct markov_chain_options {
    uint64_t struct_size;
    /** Non-zero divides each row by its sum. Otherwise sums must be within rounding of 1. */
    int32_t normalise;
    /**
     * Non-zero lets the chain read a dense matrix in place; it must then outlive the chain,
     * unchanged.
     */
    int32_t borrow;
    /**
     * The probability, above 0 and up to 1, that a step follows the matrix; otherwise it moves to
     * the restart distribution. The default is 1, and PageRank's is 0.85.
     */
    double damping;
    /** Non-negative weights, one for each state, which are normalised. NULL means equal ones. */
    const markov_array *restart;
    /** A markov_dangling. */
    int32_t dangling;
    /** Optional: a distinct name for each state, which messages then use. */
    const char *const *state_names;
    int64_t state_name_count;
} markov_chain_options;

/** Makes a chain from a square matrix whose row i holds the probabilities of leaving state i. */
MARKOV_API markov_status markov_chain_create(markov_engine *engine, const markov_array *transitions,
                                             const markov_chain_options *options,
                                             markov_chain **chain);

/**
 * Makes a sparse chain from compressed sparse rows. `starts` holds each row's first entry and then
 * the number of entries; `targets` and `values` hold each entry's column and probability. A row's
 * entries may come in any order, and repeated ones add up.
 */
MARKOV_API markov_status markov_chain_from_rows(markov_engine *engine, const markov_array *starts,
                                                const markov_array *targets,
                                                const markov_array *values,
                                                const markov_chain_options *options,
                                                markov_chain **chain);

/**
 * Makes a sparse chain that leaves a state along each edge in proportion to the edge's weight.
 * NULL `weights` are all 1, and repeated edges add up. If `states` is 0, it is the number of
 * names, or without names one more than the highest state on an edge.
 */
MARKOV_API markov_status markov_chain_from_edges(
    markov_engine *engine, int64_t states, const markov_array *sources, const markov_array *targets,
    const markov_array *weights, const markov_chain_options *options, markov_chain **chain);

MARKOV_API void markov_chain_destroy(markov_chain *chain);

/** The chain owns the strings here; they live as long as it does. */
typedef struct markov_chain_info {
    uint64_t struct_size;
    int64_t states;
    /** Non-zero if it is stored as compressed sparse rows. */
    int32_t sparse;
    /** The places that it stores: states x states if it is dense. */
    int64_t entries;
    double damping;
    int64_t dangling_states;
    /** The rows that missed 1 by more than rounding, and that `normalise` mended. */
    int64_t normalised_rows;
    /** The most by which one of those missed 1. */
    double largest_miss;
    /** Non-zero if markov_chain_estimate() made it. */
    int32_t estimated;
    const char *const *state_names;
    int64_t state_name_count;
} markov_chain_info;

MARKOV_API markov_status markov_chain_describe(const markov_chain *chain, markov_chain_info *info);

/** Finds the state with a name. */
MARKOV_API markov_status markov_chain_find(const markov_chain *chain, const char *name,
                                           int64_t *state);

/**
 * Copies one of the arrays of a chain with N states and E entries into `values`.
 *
 * - "matrix" (N x N): the probabilities of a step, with damping and dangling states applied.
 * - "transitions" (N x N if dense, else E): what it stores. A sparse chain's entries leave out
 *   damping, and a dangling state has one entry, to itself.
 * - "transition_starts" (N + 1) and "transition_targets" (E): where a sparse chain's entries lie.
 *
 * An estimated chain also has:
 *
 * - "counts", "lower" and "upper", each like "transitions": the transitions seen, and the ends of
 *   each probability's confidence interval.
 * - "departures" (N): the transitions seen from each state. 0 marks a state that was never left.
 *
 * Starts, targets, counts and departures may be copied into integers.
 */
MARKOV_API markov_status markov_chain_get(const markov_chain *chain, const char *name,
                                          const markov_array *values);

/**
 * Advances `start` by exactly `steps` transitions. `start` is one vector, or a matrix with a vector
 * in each row, of non-negative weights; each keeps its total. `result` has the same shape and may
 * be the same memory.
 */
MARKOV_API markov_status markov_step(const markov_chain *chain, const markov_array *start,
                                     int64_t steps, const markov_call_options *options,
                                     const markov_array *result, markov_report *report);

typedef enum markov_converge_method {
    /** Elimination where it is affordable, else iteration. */
    MARKOV_CONVERGE_AUTO = 0,
    /** Subtraction-free elimination: accurate to rounding, and at worst cubic in the states. */
    MARKOV_CONVERGE_ELIMINATION = 1,
    /** An accelerated iteration, with an estimate of its error. */
    MARKOV_CONVERGE_ITERATION = 2
} markov_converge_method;

typedef struct markov_converge_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
    /** Bounds the estimated L1 error per unit of weight. 0 is 1e-10 plus elimination's rounding. */
    double tolerance;
    /** The most matrix products that an iteration may take. The default is 10,000. */
    int64_t max_steps;
    /** A markov_converge_method. */
    int32_t method;
} markov_converge_options;

typedef struct markov_converge_report {
    uint64_t struct_size;
    /** Non-zero if the result is within the tolerance. Not converging is no error. */
    int32_t converged;
    /** The markov_converge_method that ran. */
    int32_t method;
    /** Non-zero if the start reaches a periodic closed class, so that a limit need not exist. */
    int32_t periodic;
    /** The matrix products of an iteration; 0 for elimination. */
    int64_t steps;
    /** The L1 distance between the result and its next step. */
    double residual;
    /** The estimated L1 error; infinite when there is no estimate. */
    double error_estimate;
} markov_converge_report;

/**
 * Finds the long-run (time-average) distribution from `start`, which is the limit whenever there is
 * one. `start` holds non-negative weights, whose total the result keeps; NULL means the uniform
 * distribution.
 */
MARKOV_API markov_status markov_converge(const markov_chain *chain, const markov_array *start,
                                         const markov_converge_options *options,
                                         const markov_array *distribution,
                                         markov_converge_report *converge_report,
                                         markov_report *report);

#ifdef __cplusplus
}
#endif

#endif
