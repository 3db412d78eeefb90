/* The right answers by definition: a sum or a maximum over every state path. */
#ifndef MARKOV_TESTS_ENUMERATE_H
#define MARKOV_TESTS_ENUMERATE_H

#include "support/compare.h"

/** Takes time in proportion to states ^ length. */
answers enumerate_paths(const problem *given);

/** Fills in the emission parameters that one round of EM gives, from smoothed probabilities. */
void estimate_emissions(const problem *given, const double *smoothed, const hmm *fitted);

#endif
