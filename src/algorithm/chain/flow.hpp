#pragma once

#include "algorithm/chain/chain.hpp"
#include "backend/backend.hpp"

namespace markov {

/// What a step adds to each of some weights x: x P - x, on the host.
std::vector<double> net_flow(const Context &context, const Chain &chain,
                             std::span<const double> weights);

} // namespace markov
