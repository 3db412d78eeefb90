/* Particle filtering, for states that are continuous or too many to list. Part of
 * <markov/markov.h>. */
#ifndef MARKOV_PARTICLES_H
#define MARKOV_PARTICLES_H

#include <markov/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Some of the particles at one step. The library owns the packed arrays during the callback. */
typedef struct markov_particle_batch {
    uint64_t struct_size;
    /** The row of the observations. */
    int64_t step;
    /** The first particle's number among those of all ranks. */
    int64_t first;
    int64_t count;
    /** Count x dimensions: `initialise` fills it, `propagate` changes it, and `weigh` reads it. */
    double *particles;
    /**
     * For those two, count x the model's `normals` standard normal draws, and count x its
     * `uniforms` draws between 0 and 1. They depend on the seed, the step and the particle's number
     * alone.
     */
    const double *normals;
    const double *uniforms;
    /** The step's row, with NaN where a value is missing. */
    const double *observation;
    int64_t columns;
    /** `weigh` fills in each particle's log-density of the observation, which may be -infinity. */
    double *log_densities;
} markov_particle_batch;

/** Runs on the calling thread. A non-zero result cancels the call. */
typedef int32_t (*markov_particle_callback)(void *user_data, const markov_particle_batch *batch);

typedef struct markov_particle_model {
    uint64_t struct_size;
    /**
     * A built-in model of states x and observations y, which runs on the engine's device; or NULL.
     *
     * "linear_gaussian", with D dimensions and C columns, has x[0] ~ N(m, P), x[t] ~ N(A x[t-1], Q)
     * and y[t] ~ N(H x[t], R). Its parameters are "initial_mean" (D), "initial_covariance" (D x D),
     * "transition" (D x D), "transition_covariance" (D x D), "observation" (C x D) and
     * "observation_covariance" (C x C). Only the last must be positive definite.
     *
     * "stochastic_volatility" has a log-variance x[t] ~ N(mean + persistence (x[t-1] - mean),
     * deviation^2), which starts in its stationary distribution, and y[t] ~ N(0, exp(x[t])). Its
     * parameters are the scalars "mean", "persistence" and "deviation".
     */
    const char *kind;
    const markov_parameter *parameters;
    int64_t parameter_count;
    /** The rest describe a model of the caller's: first, the numbers in a particle. */
    int64_t dimensions;
    /** The draws of each sort that a particle takes in a step. */
    int64_t normals;
    int64_t uniforms;
    /** Draws the particles of step 0. */
    markov_particle_callback initialise;
    /** Moves the particles on to each later step. */
    markov_particle_callback propagate;
    /** It is skipped for a row that is wholly missing. */
    markov_particle_callback weigh;
    void *user_data;
} markov_particle_model;

typedef struct markov_particle_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
    /** The particles of all ranks together. The default is 10,000. */
    int64_t particles;
    uint64_t seed;
    /**
     * A step begins by resampling if the effective sample size is at most this share of the
     * particles. The default is 0.5; 1 always resamples, and a negative value never does.
     */
    double resample_below;
    /**
     * Optional: makes the call collective. All ranks give the same model, observations and options,
     * and get the same results; the particles are shared out as by markov_executor_redistribute().
     */
    const markov_executor *executor;
} markov_particle_options;

/** Where the results go, for T steps. Each is optional. */
typedef struct markov_particle_outputs {
    uint64_t struct_size;
    /** The filtered moments: T x dimensions, and T x dimensions x dimensions. */
    const markov_array *means;
    const markov_array *covariances;
    /** T: the effective sample size once each step is weighed. */
    const markov_array *effective_sizes;
    /** This rank's particles at the last step, and their log-weights, normalised over all ranks. */
    const markov_array *particles;
    const markov_array *log_weights;
} markov_particle_outputs;

typedef struct markov_particle_report {
    uint64_t struct_size;
    /** The logarithm of an unbiased estimate of the likelihood. */
    double log_likelihood;
    int64_t resamplings;
    /** The least effective sample size. If it is small, the results are not to be trusted. */
    double least_effective_size;
} markov_particle_report;

/**
 * Runs a bootstrap filter with systematic resampling, in float64, over one sequence: a vector, or a
 * matrix with a row for each step, in which NaN is missing. A step at which every particle is
 * impossible is refused. One seed gives the same particles on any number of ranks and threads.
 */
MARKOV_API markov_status markov_particle_filter(
    markov_engine *engine, const markov_particle_model *model, const markov_array *observations,
    const markov_particle_options *options, const markov_particle_outputs *outputs,
    markov_particle_report *particle_report, markov_report *report);

#ifdef __cplusplus
}
#endif

#endif
