#include "algorithm/chain/structure.hpp"

#include <numeric>

namespace markov {

std::shared_ptr<const Classes> find_classes(const Chain &chain, Progress *progress) {
    // Unlike a Lazy, Copies holds no lock while the callback runs, which may use the chain too.
    const Resident<Transitions> &graph = chain.graph();
    return graph.copies.get<Classes>(nullptr, 0, [&] {
        return Classes(graph.value, std::ssize(chain.jumps().kinds), progress);
    });
}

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

std::vector<Index> sole_ends(const Chain &chain) {
    const Classes &classes = chain.classes();
    std::vector<Index> ends(classes.count());
    if (classes.closed_count() == 1)
        return ends;
    constexpr Index unknown = -2;
    std::iota(ends.begin(), ends.end(), 0);
    std::fill(ends.begin() + classes.closed_count(), ends.end(), unknown);
    for (const Index group : classes.downstream_first())
        for_each_exit(chain, group, [&](Index next) {
            ends[group] =
                ends[group] == unknown || ends[group] == ends[next] ? ends[next] : several_ends;
        });
    return ends;
}

Predecessors::Predecessors(const Transitions &graph) {
    if (!graph.has_zeros())
        return;
    starts_.resize(graph.states() + 1);
    for (Index from = 0; from < graph.states(); ++from)
        graph.for_each_in_row(from, [&](Index to, double, Index) { ++starts_[to]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    sources_.resize(starts_.back());
    for (std::int32_t from = 0; from < graph.states(); ++from)
        graph.for_each_in_row(from,
                              [&](Index to, double, Index) { sources_[--starts_[to]] = from; });
}

StateSet Predecessors::leading_to(StateSet goals, const StateSet &barred) const {
    std::vector<Index> waiting = list_states(goals);
    if (starts_.empty() && !waiting.empty()) {
        for (Index state = 0; state < std::ssize(goals); ++state)
            goals[state] = goals[state] || !barred[state];
        return goals;
    }
    while (!waiting.empty()) {
        const Index to = waiting.back();
        waiting.pop_back();
        for (Index entry = starts_[to]; entry < starts_[to + 1]; ++entry)
            if (const Index from = sources_[entry]; !goals[from] && !barred[from]) {
                goals[from] = true;
                waiting.push_back(from);
            }
    }
    return goals;
}

} // namespace markov
