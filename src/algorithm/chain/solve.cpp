#include "algorithm/chain/solve.hpp"

#include "algorithm/chain/eliminate.hpp"

namespace markov {

Solved expected_rewards(const Context &context, const Resident<Transitions> &graph,
                        std::span<const Index> inside, std::vector<double> rewards,
                        const ConvergeRules &) {
    return {eliminate_for_rewards(context, graph.value, inside, rewards, {}).value(), {}};
}

Solved expected_visits(const Context &context, const Resident<Transitions> &graph,
                       std::span<const Index> inside, std::vector<double> starts,
                       const ConvergeRules &) {
    return {eliminate_for_visits(context, graph.value, inside, starts, {}).value(), {}};
}

} // namespace markov
