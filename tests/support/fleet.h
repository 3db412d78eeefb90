/* Data for fits that are shared among ranks. */
#ifndef MARKOV_TESTS_FLEET_H
#define MARKOV_TESTS_FLEET_H

#include "support/fitting.h"
#include "support/ranks.h"

/** In scratch memory. Any of the last three arrays may be NULL. */
typedef struct sequences {
    int64_t count;
    int64_t *lengths;
    int64_t rows;
    int64_t columns;
    double *values;
    /** The state, of three, that made each row. */
    double *states;
    int64_t covariate_columns;
    double *covariates;
    double *labels;
    double *allowed;
} sequences;

/**
 * `kinds` has a letter for each column: r(eal), h(eavy-tailed), p(ositive), c(ount), s(ymbol),
 * b(it) or a(ngle). Lengths vary about `length`, one is 0 and one is 1. Later sequences reach
 * higher, so that no share has the range or the moments of the whole.
 */
sequences draw_sequences(const char *kinds, int64_t count, int64_t length);

markov_observations observations_in(const sequences *all, share part);
markov_observations all_observations(const sequences *all);
/** A rank without sequences gets a zeroed struct, which tells nothing of the columns. */
markov_observations own_observations(const sequences *all, const rank_place *at, share_kind kind);

typedef struct fit_outcome {
    markov_status status;
    /** A scratch handle, or NULL after a failure. */
    markov_model *model;
    markov_fit_report report;
} fit_outcome;

fit_outcome fit_share(markov_engine *engine, markov_observations given, int64_t states,
                      markov_fit_options options);

/** Both succeeded, and parameters and figures agree to 1e-9 of their size, or of 1. */
void assert_same_fit(const fit_outcome *actual, const fit_outcome *expected);

/** Collective: every rank has the same model and report, bit for bit. */
void assert_same_on_all(const rank_place *at, const fit_outcome *own);

#endif
