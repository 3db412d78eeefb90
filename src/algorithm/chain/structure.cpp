#include "algorithm/chain/structure.hpp"

namespace markov {

Index count_real_classes(const Chain &chain) {
    Index count = chain.classes().count();
    while (real_members(chain, count - 1).empty())
        --count;
    return count;
}

std::span<const Index> real_members(const Chain &chain, Index group) {
    std::span<const Index> members = chain.classes().members(group);
    while (!members.empty() && members.back() >= chain.states())
        members = members.first(members.size() - 1);
    return members;
}

StateSet reached_from(const Transitions &graph, StateSet seeds) {
    std::vector<Index> waiting = list_states(seeds);
    for (Index missing = graph.states() - std::ssize(waiting); missing > 0 && !waiting.empty();) {
        const Index from = waiting.back();
        waiting.pop_back();
        graph.for_each_in_row(from, [&](Index to, double, Index) {
            if (!seeds[to]) {
                seeds[to] = true;
                waiting.push_back(to);
                --missing;
            }
        });
    }
    return seeds;
}

std::vector<Index> list_states(const StateSet &set) {
    std::vector<Index> states;
    for (Index state = 0; state < std::ssize(set); ++state)
        if (set[state])
            states.push_back(state);
    return states;
}

} // namespace markov
