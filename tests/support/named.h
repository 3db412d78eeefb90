/* Problems of any family, with their parameters by name. Each test brings its own density. */
#ifndef MARKOV_TESTS_NAMED_H
#define MARKOV_TESTS_NAMED_H

#include "support/agreement.h"
#include "support/fitting.h"
#include "support/random.h"

typedef struct named_problem {
    const char *family;
    const char *covariance;
    int64_t states;
    int64_t columns;
    /** "initial" and "transitions" come first. */
    markov_parameter parameters[32];
    int64_t parameter_count;
    double *values;
    int64_t rows;
    const int64_t *lengths;
    int64_t sequences;
    const markov_array *covariates;
    const markov_array *labels;
} named_problem;

/** A sticky chain, and room for the values. */
named_problem new_named_problem(const char *family, const char *covariance, int64_t states,
                                int64_t columns, const int64_t *lengths, int64_t sequences);

int64_t entries_in(const markov_array *array);

/** Takes its shape as LENGTHS(...). NULL `values` means zeros. Returns the values. */
double *add_parameter(named_problem *given, const char *name, double *values, const int64_t *shape,
                      int64_t rank);

markov_status try_create_named(markov_engine *engine, const named_problem *given,
                               markov_model **model);
/** A scratch handle. */
markov_model *create_named(markov_engine *engine, const named_problem *given);
markov_observations named_observations(const named_problem *given);
/** The model owns the values. */
const double *values_of(const markov_model *model, const char *name);

/** Fills the values with the model's own draws, and returns their states. */
const int32_t *draw_values(const named_problem *given, markov_sample_options options);
/** Leaves out some rows, and some entries of others. */
void drop_values(const named_problem *given);

/**
 * Asserts that the target scores, filters, smooths and decodes as the reference does from a `table`
 * of log-densities. Returns the right smoothed probabilities, and the report of smoothing.
 */
const double *assert_infers_as_table(const target *on, const named_problem *given, double *table,
                                     markov_report *report);

/** Asserts that a fast back end did not fall back to float64. */
void assert_in_precision(const target *on, markov_report report);

/** The family and the states come from the problem. */
markov_status try_fit_named(markov_engine *engine, const named_problem *given,
                            markov_fit_options options, markov_model **model,
                            markov_fit_report *report);
/** A scratch handle. `report` may be NULL. */
markov_model *fit_named(markov_engine *engine, const named_problem *given,
                        markov_fit_options options, markov_fit_report *report);
/** One round from the problem's model. */
markov_model *refit_named(markov_engine *engine, const named_problem *given,
                          markov_fit_options options, markov_fit_report *report);

/** Asserts that a round with covariates and some labels agrees with the reference's. */
void assert_agrees_with_covariates(const target *on, named_problem given);

/** Asserts that a parameter is near the problem's own. */
void assert_recovered(const markov_model *model, const named_problem *given, const char *name,
                      double tolerance);
/** Asserts that the model's file gives the same model back. */
void assert_reloads(markov_engine *engine, const markov_model *model);

#endif
