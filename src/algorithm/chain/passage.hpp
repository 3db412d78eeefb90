// Where a chain arrives, and when. What is certain, impossible or infinite is decided from the
// graph, and only the rest is solved for.
#pragma once

#include "algorithm/chain/solve.hpp"
#include "algorithm/chain/structure.hpp"

namespace markov {

/// How a call solves its systems, and how they have ended so far, taken together.
class Solver {
public:
    Solver(const Context &context, const Chain &chain, const ConvergeRules &rules)
        : context_(context), chain_(chain), rules_(rules) {}

    const Chain &chain() const { return chain_; }
    const Convergence &convergence() const { return convergence_; }

    /// As expected_rewards() and expected_visits(), over the chain's graph.
    std::vector<double> rewards(std::span<const Index> inside, std::vector<double> given);
    std::vector<double> visits(std::span<const Index> inside, std::vector<double> starts);

private:
    std::vector<double> note(Solved solved);

    const Context &context_;
    const Chain &chain_;
    ConvergeRules rules_;
    Convergence convergence_;
};

/// States x closed classes.
std::vector<double> absorption_probabilities(Solver &solver);
std::vector<double> absorption_times(Solver &solver);

/// How an attempt to reach some targets may end, from each state of a chain's graph.
struct Prospects {
    StateSet targets;
    StateSet may_succeed;
    StateSet may_fail;
};

/// The two sets share no state.
Prospects find_prospects(const Chain &chain, StateSet targets, const StateSet &avoided);
std::vector<double> hitting_probabilities(Solver &solver, const Prospects &prospects);
std::vector<double> hitting_times(Solver &solver, const Prospects &prospects);

/// Turns each row of non-negative weights into the mean visits from it.
std::vector<double> mean_visits(Solver &solver, std::vector<double> starts);

} // namespace markov
