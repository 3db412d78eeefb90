/* Problems whose transitions vary in time. Each state emits a Gaussian with variance 1. */
#ifndef MARKOV_TESTS_VARYING_H
#define MARKOV_TESTS_VARYING_H

#include "support/fitting.h"
#include "support/jobs.h"

/** In scratch memory. */
typedef struct varying {
    int64_t states;
    /** Those to choose from, or 0 for a logit. */
    int64_t matrices;
    int64_t covariates;
    double *initial;
    double *transitions;
    double *slopes;
    double *centres;
    double *means;
    int64_t rows;
    const int64_t *lengths;
    int64_t sequences;
    double *values;
    /** Rows x covariates. The first row of each sequence is NaN. */
    double *inputs;
} varying;

typedef struct varying_recipe {
    int64_t states;
    /** One of these two is 0. */
    int64_t matrices;
    int64_t covariates;
    bool zeros;
    /** The distance between neighbouring means. The default is 1. */
    double spacing;
    uint64_t seed;
} varying_recipe;

/** A random model and covariates, with observations drawn by varying_transition(). */
varying random_varying(varying_recipe from, const int64_t *lengths, int64_t sequences);

/** The probability of a transition into `row`, by a formula of its own. */
double varying_transition(const varying *given, int64_t row, int64_t from, int64_t to);
/** What a path gains, in log-probability, by going to `to` at `row`. `from` is -1 at its start. */
double varying_gain(const varying *given, int64_t row, int64_t from, int64_t to);

/** These point into scratch memory and into `given`. */
markov_model_spec varying_spec(const varying *given);
markov_observations varying_observations(const varying *given);

/** A scratch handle. */
markov_model *varying_model(markov_engine *engine, const varying *given);
/** `like`, with the parameters of a handle. */
varying read_varying(const markov_model *handle, const varying *like);
double varying_score(markov_engine *engine, const varying *given);

/** Fits with the variances held at 1, from the problem's model. `report` may be NULL. */
varying fit_varying(markov_engine *engine, const varying *given, markov_fit_options options,
                    markov_fit_report *report);

/** The results of the five jobs. */
typedef struct varying_answers {
    double score;
    double best;
    double *filtered;
    double *smoothed;
    int64_t *path;
    /** After one round. */
    varying fitted;
    markov_report reports[JOB_COUNT];
} varying_answers;

varying_answers answer_varying(markov_engine *engine, const varying *given, bool in_data_handle);

/** Holds all but `fitted` to the float64 bounds, and the path by its own score. */
void assert_varying_answers(const varying *given, const varying_answers *actual,
                            const varying_answers *right);
/** Holds every job of a target to the reference's, and returns the target's. */
varying_answers assert_varying_agrees(const target *on, const varying *given, bool in_data_handle);

#endif
