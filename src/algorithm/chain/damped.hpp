// PageRank: the one stationary distribution of a sparse chain with damping.
#pragma once

#include "algorithm/chain/chain.hpp"
#include "algorithm/chain/solve.hpp"

namespace markov {

/// Whether damping alone makes sure that plain iteration ends within the rules. Such a chain has
/// one closed class, which is aperiodic, so its graph() need not be built or searched.
bool damping_suffices(const Chain &chain, const ConvergeRules &rules);

/// The error estimate is a bound on the L1 error.
Solved stationary_by_damping(const Context &context, const Chain &chain,
                             const ConvergeRules &rules);

} // namespace markov
