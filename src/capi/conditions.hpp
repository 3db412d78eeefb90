#pragma once

#include "algorithm/sample.hpp"

#include <markov/inference.h>

namespace markov {

/// The trials or the regressors that the draws of `values` need. Refuses any that are absent, out
/// of place or invalid.
std::optional<ArrayView> read_conditions(const Emission &emission,
                                         const markov_sample_options &options,
                                         const std::optional<ArrayView> &values);

} // namespace markov
