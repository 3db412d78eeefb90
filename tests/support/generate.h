/* Seeded random problems. */
#ifndef MARKOV_TESTS_GENERATE_H
#define MARKOV_TESTS_GENERATE_H

#include "support/problem.h"
#include "support/random.h"

/** How a model's states move, and so how soon it forgets where it began. */
typedef enum model_dynamics {
    /** 0.9 I plus 0.1 of a dense random matrix. */
    STICKY,
    DENSE,
    /** A third of the initial, transition and emission probabilities are 0. */
    WITH_ZEROS,
    /** Stays with probability 0.999. */
    SLOW,
    LEFT_TO_RIGHT,
    /** Alternates between the even and the odd states. */
    PERIODIC,
    IDENTITY,
    DYNAMICS_COUNT
} model_dynamics;

const char *dynamics_label(model_dynamics dynamics);

typedef struct recipe {
    emission_family family;
    model_dynamics dynamics;
    int64_t states;
    uint64_t seed;
    /** The model's width; 0 picks a small one. */
    int64_t width;
    /** The standard deviation of Gaussian means, around noise of about 1; 0 means 1. */
    double signal;
    /** Leaves out some rows, and some entries of others, where the family allows it. */
    bool missing;
} recipe;

/**
 * A model with observations that follow a path of its own, so that every sequence is possible.
 * Also describes the case for failure messages.
 */
problem random_problem(recipe from, const int64_t *lengths, int64_t sequences);

/** `sequences` lengths from 0 to `longest`; the last is `longest`. */
const int64_t *random_lengths(uint64_t seed, int64_t sequences, int64_t longest);

/** Fills a positive definite matrix, with variances from 1 to 2. */
void random_covariance(rng *random, int64_t width, double *matrix);

#endif
