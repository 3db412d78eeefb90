// Reading the arguments that make transitions vary in time.
#pragma once

#include "model/hmm.hpp"

#include <markov/fit.h>

namespace markov {

/// NULL reads as empty.
Covariates read_covariates(const markov_array *array, const std::vector<Index> &starts);

/// The base of a fit, checked against its covariates. That of a search is given the transitions
/// that they and the options ask for.
Hmm with_requested_variation(Hmm base, const markov_fit_options &given, const Data &data);

} // namespace markov
