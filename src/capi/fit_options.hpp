// Checking the options of a fit, by themselves and against the data.
#pragma once

#include "algorithm/fit/fit.hpp"
#include "capi/share.hpp"

namespace markov {

/// All but the priors and the checkpoints.
FitOptions read_fit_options(const markov_fit_options &given);

Names read_fit_names(const markov_fit_options &given);

/// What the result of a fit depends on, apart from the data.
std::vector<Setting> settings_of(const markov_fit_options &given, Index states,
                                 const FitOptions &options, const Names &names);

/// The start, or the neutral model of a search. Refuses data that it cannot have produced.
Hmm checked_base(const markov_fit_options &given, Index states, const Census &census,
                 const Data &data);

} // namespace markov
