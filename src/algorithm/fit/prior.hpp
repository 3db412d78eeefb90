// Priors over a whole model: its chain and its emission.
#pragma once

#include "backend/backend.hpp"

namespace markov {

/// Checks the caller's arrays against the form of `model`.
Priors read_priors(GivenParameters given, const Hmm &model);

/// Up to a constant.
double log_prior(const Hmm &model, const Priors &priors);

/// Adds the pseudo-counts of the chain, except where `model` has a zero, which must stay one.
Statistics with_pseudo_counts(Statistics statistics, const Hmm &model, const Priors &priors);

/// Renumbers the states, which leaves the likelihood as it is, while a swap raises the log-prior.
/// EM itself cannot make two states change places.
Hmm matched_to_priors(Hmm model, const Priors &priors, Progress &progress);

} // namespace markov
