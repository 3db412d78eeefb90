// The stationary distributions of a chain's closed classes.
#pragma once

#include "algorithm/chain/chain.hpp"
#include "algorithm/chain/solve.hpp"

namespace markov {

/// One vector of chain.states(), which sums to 1 over each closed class and is 0 elsewhere. The
/// residual and the error estimate are the largest L1 norms in any class.
Solved stationary_distributions(const Context &context, const Chain &chain,
                                const ConvergeRules &rules);

/// Writes the stationary distribution of one closed class into its states of `distribution`. It
/// leaves the residual to the caller.
Convergence solve_class(const Context &context, const Chain &chain, Index group,
                        const ConvergeRules &rules, std::span<double> distribution);

} // namespace markov
