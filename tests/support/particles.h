/* Models for the particle filter, and calls of it. All arrays are scratch memory or static. */
#ifndef MARKOV_TESTS_PARTICLES_H
#define MARKOV_TESTS_PARTICLES_H

#include "support/scratch.h"

enum { MOST_SIDE = 3 };

/** Matrices are packed, in rows. */
typedef struct linear_system {
    int64_t dimensions;
    int64_t columns;
    double initial_mean[MOST_SIDE];
    double initial_covariance[MOST_SIDE * MOST_SIDE];
    double transition[MOST_SIDE * MOST_SIDE];
    double transition_covariance[MOST_SIDE * MOST_SIDE];
    double observation[MOST_SIDE * MOST_SIDE];
    double observation_covariance[MOST_SIDE * MOST_SIDE];
} linear_system;

/** One dimension and one column; and three dimensions and two columns, all correlated. */
extern const linear_system drifting_level;
extern const linear_system coupled_system;

typedef struct particle_problem {
    markov_particle_model model;
    /** Those of a built-in model. */
    markov_parameter *parameters;
    int64_t dimensions;
    int64_t steps;
    int64_t columns;
    double *rows;
} particle_problem;

/**
 * Each has noisy waves for observations, which a test may change. Row 4 is missing, and of several
 * columns so are the first of row 2 and the last of row 3.
 */
particle_problem linear_problem(const linear_system *system, int64_t steps);
particle_problem volatility_problem(double mean, double persistence, double deviation,
                                    int64_t steps);
/** A hidden Markov model as callbacks. A particle has 1 for its state, and 0 for the others. */
particle_problem regime_problem(int64_t steps);

enum { REGIMES = 3 };
extern const double regime_initial[REGIMES];
extern const double regime_transitions[REGIMES * REGIMES];
/** Of Gaussians with variance 1. */
extern const double regime_means[REGIMES];

typedef struct particle_result {
    markov_status status;
    double *means;
    double *covariances;
    double *effective_sizes;
    /** This rank's particles, and the number of the first. */
    int64_t first;
    int64_t count;
    double *particles;
    double *log_weights;
    markov_particle_report summary;
    markov_report report;
} particle_result;

/** Asks for every output. It sets the `struct_size` of the options, whose `particles` is not 0. */
particle_result try_particles(markov_engine *engine, const particle_problem *given,
                              markov_particle_options options);
/** The same, which must succeed. */
particle_result run_particles(markov_engine *engine, const particle_problem *given,
                              markov_particle_options options);

#define PARTICLES(...) ((markov_particle_options){.particles = __VA_ARGS__})

#endif
