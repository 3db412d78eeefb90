// What the exact zeros of a chain say about where it can go. Everything here is about the states
// of Chain::graph(), hubs included, and takes time in proportion to its entries.
#pragma once

#include "algorithm/chain/chain.hpp"
#include "model/classes.hpp"

namespace markov {

/// A flag for each state.
using StateSet = std::vector<bool>;

/// Works out what Chain::classes() gives, unless that is known, in a way that can be watched. A
/// search that is cancelled leaves nothing behind.
std::shared_ptr<const Classes> find_classes(const Chain &chain, Progress *progress);

/// The classes that hold a state of the chain itself. Those after them are lone transient hubs.
Index count_real_classes(const Chain &chain);

/// The members of a class, without its hubs.
std::span<const Index> real_members(const Chain &chain, Index group);

/// `seeds`, and the states that they can lead to.
StateSet reached_from(const Transitions &graph, StateSet seeds);

/// In ascending order.
std::vector<Index> list_states(const StateSet &set);

/// Calls visit(class) for each transition from a class into another.
template <class Visit>
void for_each_exit(const Chain &chain, Index group, const Visit &visit) {
    const Classes &classes = chain.classes();
    if (classes.is_closed(group))
        return;
    const Transitions &graph = chain.graph().value;
    for (const Index from : classes.members(group))
        graph.for_each_in_row(from, [&](Index to, double, Index) {
            if (classes.class_of(to) != group)
                visit(classes.class_of(to));
        });
}

inline constexpr Index several_ends = -1;

/// For each class, the only closed class that it can reach, or `several_ends`.
std::vector<Index> sole_ends(const Chain &chain);

/// The transitions of a graph, backwards.
class Predecessors {
public:
    explicit Predecessors(const Transitions &graph);

    /// `goals`, and the states that can lead to one without being in a state of `barred`.
    StateSet leading_to(StateSet goals, const StateSet &barred) const;

private:
    /// Both are empty if every state leads to every state.
    std::vector<Index> starts_;
    std::vector<std::int32_t> sources_;
};

} // namespace markov
