// What the exact zeros of a chain say about where it can go. Everything here is about the states
// of Chain::graph(), hubs included, and takes time in proportion to its entries.
#pragma once

#include "algorithm/chain/chain.hpp"
#include "model/classes.hpp"

namespace markov {

/// A flag for each state.
using StateSet = std::vector<bool>;

/// The classes that hold a state of the chain itself. Those after them are lone transient hubs.
Index count_real_classes(const Chain &chain);

/// The members of a class, without its hubs.
std::span<const Index> real_members(const Chain &chain, Index group);

/// `seeds`, and the states that they can lead to.
StateSet reached_from(const Transitions &graph, StateSet seeds);

/// In ascending order.
std::vector<Index> list_states(const StateSet &set);

} // namespace markov
