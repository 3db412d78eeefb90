#pragma once

#include "algorithm/chain/chain.hpp"
#include "backend/backend.hpp"

namespace markov {

struct MixingTime {
    double steps = infinity;
    Trace trace = {};
};

/// As markov_mixing_time(), in float64. `threshold` must be well above rounding.
MixingTime mixing_time(const Context &context, const Chain &chain, double threshold);

} // namespace markov
