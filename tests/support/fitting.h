/* markov_fit() on a problem. */
#ifndef MARKOV_TESTS_FITTING_H
#define MARKOV_TESTS_FITTING_H

#include "support/problem.h"
#include "support/targets.h"

/** Options with their `struct_size` set. */
#define FIT_OPTIONS(...)                                                                           \
    ((markov_fit_options){.struct_size = sizeof(markov_fit_options), __VA_ARGS__})
#define FIT_DEFAULTS FIT_OPTIONS(.seed = 0)

/** In scratch memory. */
typedef struct fitted {
    markov_model *handle;
    hmm model;
    markov_fit_report report;
} fitted;

/** Makes the call as it stands, and asserts that a failure writes no output. */
markov_status try_fit(markov_engine *engine, const problem *given, int64_t states,
                      markov_fit_options options, fitted *result);

/** Continues from the problem's model, which must succeed. */
fitted fit_onwards(markov_engine *engine, const problem *given, markov_fit_options options);

/** Searches for a model with the form of the problem's, which must succeed. */
fitted fit_afresh(markov_engine *engine, const problem *given, markov_fit_options options);

#endif
