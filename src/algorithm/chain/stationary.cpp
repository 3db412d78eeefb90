#include "algorithm/chain/stationary.hpp"

#include "algorithm/chain/eliminate.hpp"
#include "algorithm/chain/weights.hpp"
#include "model/classes.hpp"

namespace markov {

Solved stationary_distributions(const Context &context, const Chain &chain, const ConvergeRules &) {
    const Transitions &graph = chain.graph().value;
    Solved solved{std::vector<double>(chain.states()), {}};
    const Classes classes(graph);
    for (Index group = 0; group < classes.closed_count(); ++group) {
        const auto members = classes.members(group);
        auto within = eliminate_for_stationary(context, graph, members, {}).value();
        within.resize(std::ranges::lower_bound(members, chain.states()) -
                      members.begin());
        normalise(within);
        for (std::size_t member = 0; member < within.size(); ++member)
            solved.values[members[member]] = within[member];
    }
    return solved;
}

} // namespace markov
