// The choice between elimination and iteration.
#pragma once

#include "algorithm/chain/eliminate.hpp"
#include "algorithm/chain/solve.hpp"

namespace markov {

/// Whether any solve on a chain of this many states could use the back end.
bool may_iterate(Index states, const ConvergeRules &rules);

/// One problem, by each method.
struct Methods {
    std::function<std::optional<std::vector<double>>(const Allowance &)> eliminate;
    std::function<Solved()> iterate;
};

/// Solves for `rows` vectors over some `states`. It leaves the residual to the caller.
Solved solve_by_rules(const Transitions &graph, std::span<const Index> states, Index rows,
                      const ConvergeRules &rules, const Methods &methods);

/// Makes `whole` the worse of itself and a solve that stands beside it.
void include(Convergence &whole, const Convergence &part);

} // namespace markov
