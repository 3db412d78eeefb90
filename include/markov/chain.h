/* Markov chains. Part of <markov/markov.h>. */
#ifndef MARKOV_CHAIN_H
#define MARKOV_CHAIN_H

#include <markov/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A transition matrix, with its copy on the device. */
typedef struct markov_chain markov_chain;

typedef struct markov_chain_options {
    uint64_t struct_size;
    /** Non-zero divides each row by its sum. Otherwise sums must be within rounding of 1. */
    int32_t normalise;
    /** Non-zero reads the matrix in place; it must then outlive the chain, unchanged. */
    int32_t borrow;
} markov_chain_options;

/** Makes a chain from a square matrix whose row i holds the probabilities of leaving state i. */
MARKOV_API markov_status markov_chain_create(markov_engine *engine, const markov_array *transitions,
                                             const markov_chain_options *options,
                                             markov_chain **chain);

MARKOV_API void markov_chain_destroy(markov_chain *chain);

MARKOV_API markov_status markov_chain_states(const markov_chain *chain, int64_t *states);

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
    /** Subtraction-free elimination: accurate to rounding, and cubic in the states. */
    MARKOV_CONVERGE_ELIMINATION = 1,
    /** An accelerated iteration on the engine's device. */
    MARKOV_CONVERGE_ITERATION = 2
} markov_converge_method;

typedef struct markov_converge_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
    /** The bound on an iteration's estimated L1 error, per unit of weight. The default is 1e-10. */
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
