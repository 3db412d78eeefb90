/* A hidden Markov model and some observations, as plain arrays in C order. */
#ifndef MARKOV_TESTS_PROBLEM_H
#define MARKOV_TESTS_PROBLEM_H

#include "support/scratch.h"

typedef enum emission_family {
    GAUSSIAN_DIAG,
    GAUSSIAN_FULL,
    GAUSSIAN_SPHERICAL,
    GAUSSIAN_TIED,
    POISSON,
    CATEGORICAL,
    LIKELIHOOD,
    LOG_LIKELIHOOD,
    FAMILY_COUNT
} emission_family;

typedef struct hmm {
    emission_family family;
    int64_t states;
    /** The columns of the observations; for CATEGORICAL, the symbols. */
    int64_t width;
    double *initial;
    double *transitions;
    /** Means, rates or probabilities, states x width. */
    double *emissions;
    double *covariances;
} hmm;

typedef struct problem {
    hmm model;
    /** NaN is missing. */
    double *values;
    int64_t rows;
    /** NULL for one sequence. */
    const int64_t *lengths;
    int64_t sequences;
    /** Known states, as in markov_observations; or NULL. */
    double *labels;
    double *allowed;
} problem;

/** Array literals, for small problems. */
#define REALS(...) ((double[]){__VA_ARGS__})
#define LENGTHS(...) ((const int64_t[]){__VA_ARGS__}), COUNT(((const int64_t[]){__VA_ARGS__}))

const char *family_label(emission_family family);
bool is_gaussian(emission_family family);
/** Whether the observations are themselves likelihoods or their logarithms. */
bool is_supplied(emission_family family);

int64_t column_count(const hmm *model);
int64_t covariance_count(const hmm *model);
int64_t sequence_count(const problem *given);
int64_t sequence_length(const problem *given, int64_t sequence);

/** A model of zeros in scratch memory. */
hmm blank_hmm(emission_family family, int64_t states, int64_t width);

/** The spec points into scratch memory and into `model`. */
markov_model_spec spec_of(const hmm *model);
/** A scratch handle. */
markov_model *create_model(markov_engine *engine, const hmm *model);
/** Copies a handle's parameters into a model shaped like `like`. */
hmm read_model(const markov_model *handle, const hmm *like);

/** The problem's values in place, as float64. */
markov_observations observations_of(const problem *given);

#endif
