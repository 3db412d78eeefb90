// The order in which states are eliminated, and what that will cost.
#pragma once

#include "algorithm/chain/eliminate.hpp"
#include "algorithm/chain/subchain.hpp"

namespace markov {

/// A multiply-add in sparse rows takes as long as this many in a dense product.
inline constexpr Index sparse_slowness = 24;

/// A state's *place* is its position in the order. The states in the first places are eliminated in
/// sparse rows, and the others as a dense matrix.
struct Ordering {
    Index sparse_places = 0;
    /// The state in each place, and the reverse. Both are empty if no state moves.
    RecycledVector<std::int32_t> states;
    RecycledVector<std::int32_t> places;
    /// The elimination tree, over the places. What enters a place can fill only its ancestors. A
    /// root's parent is the number of states.
    RecycledVector<std::int32_t> parents;

    Index place_of(Index state) const { return places.empty() ? state : places[state]; }
};

/// An order with little fill, or nothing if it would pass the allowance.
std::optional<Ordering> find_ordering(const Subchain &chain, const Allowance &allowance,
                                      Progress &progress);

} // namespace markov
