/* Batch and layer normalisation of plain arrays in C order, forward and back. */
#ifndef MARKOV_TESTS_NORMS_H
#define MARKOV_TESTS_NORMS_H

#include "support/buffer.h"
#include "support/targets.h"

typedef enum norm_kind { LAYER_NORM, TRAINING_NORM, RUNNING_NORM } norm_kind;

typedef struct norm_problem {
    norm_kind kind;
    bool channels_first;
    /** Zeros follow the last dimension. */
    int64_t shape[MARKOV_MAX_RANK];
    double epsilon;
    double running_rate;
    double *input;
    double *output_gradient;
    double *scale;
    double *shift;
    double *running_mean;
    double *running_variance;
} norm_problem;

typedef struct norm_results {
    double *output;
    double *by_input;
    double *by_scale;
    double *by_shift;
    /** These four are for TRAINING_NORM alone. */
    double *running_mean;
    double *running_variance;
    double *batch_mean;
    double *batch_variance;
} norm_results;

/** How the arrays reach the library. */
typedef struct norm_layout {
    markov_type input_type;
    /** That of all the other arrays. */
    markov_type real_type;
    memory_order order;
    bool in_place;
} norm_layout;

/** Packed arrays in the target's precision. */
norm_layout native_layout(const target *on);

int64_t norm_size(const norm_problem *given);
int64_t norm_channels(const norm_problem *given);

/** Draws the arrays of `outline`. All values are multiples of 1/64, which float32 holds. */
norm_problem random_norm_problem(norm_problem outline);

/** Runs both calls, and asserts that they write nothing but their outputs. `report` may be NULL. */
norm_results run_norm(markov_engine *engine, const norm_problem *given, norm_layout layout,
                      markov_report *report);

/** The tolerance is relative to the largest value of each array, or to 1 if that is more. */
void assert_norm_results(const norm_problem *given, const norm_results *actual,
                         const norm_results *right, double tolerance);

#endif
