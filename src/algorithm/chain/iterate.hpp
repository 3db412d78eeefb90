// The problems of eliminate.hpp, each recast as a stationary distribution and found by iteration.
// The results carry an error estimate, but no residual. Each row has the rules' products to itself.
#pragma once

#include "algorithm/chain/solve.hpp"

namespace markov {

/// The estimate is of the L1 error of the first `counted` states, once they are scaled to sum to 1.
Solved iterate_for_stationary(const Context &context, const Resident<Transitions> &graph,
                              std::span<const Index> states, Index counted,
                              const ConvergeRules &rules);

Solved iterate_for_rewards(const Context &context, const Transitions &graph,
                           std::span<const Index> states, std::span<const double> rewards,
                           const ConvergeRules &rules);

Solved iterate_for_visits(const Context &context, const Transitions &graph,
                          std::span<const Index> states, std::span<const double> starts,
                          const ConvergeRules &rules);

/// `start` sums to 1, and the estimate is of the L1 error.
Solved iterate_for_exits(const Context &context, const Transitions &graph,
                         std::span<const Index> states, std::span<const double> start,
                         std::span<const Index> exit_of, Index exits, const ConvergeRules &rules);

} // namespace markov
