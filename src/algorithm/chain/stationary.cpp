#include "algorithm/chain/stationary.hpp"

#include "algorithm/chain/eliminate.hpp"
#include "algorithm/chain/weights.hpp"
#include "model/classes.hpp"

namespace markov {

Solved stationary_distributions(const Context &context, const Chain &chain, const ConvergeRules &) {
    const Transitions &graph = chain.graph().value;
    Solved solved{std::vector<double>(chain.states()), {}};
    for (const CommunicatingClass &group : communicating_classes(graph)) {
        if (!group.is_closed)
            continue;
        auto within = eliminate_for_stationary(context, graph, group.states, {}).value();
        within.resize(std::ranges::lower_bound(group.states, chain.states()) -
                      group.states.begin());
        normalise(within);
        for (std::size_t member = 0; member < within.size(); ++member)
            solved.values[group.states[member]] = within[member];
    }
    return solved;
}

} // namespace markov
