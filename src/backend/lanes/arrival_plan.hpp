// A layout for a sparse chain that makes its steps quick, however skewed its degrees are.
#pragma once

#include "model/jumps.hpp"
#include "model/transitions.hpp"

namespace markov {

/// Each *sum* adds up some of the transitions into one state. A *slice* holds `height` sums side by
/// side, and a *term* holds an entry of each, so that lanes read neighbouring memory and end
/// together. A state with few arrivals has one sum. A *crowded* one takes whole slices, and its
/// sums are added up afterwards.
///
/// A vector has a *place* for each sum, with those of the crowded states first; then one for each
/// crowded state; and last one for the weight that takes each jump, which counts as crowded too.
///
/// The states are shared out among *bands*, whose places lie together. A slice has separate terms
/// for what comes from each band, so that a pass can read a part of the vector that fits a cache.
struct ArrivalPlan {
    ArrivalPlan(const Transitions &links, const Jumps &jumps, Index slice_height, Index band_count);

    Index slices() const { return (std::ssize(slice_starts) - 1) / bands; }
    Index sums() const { return slices() * height; }
    Index slots() const { return slice_starts.back() * height; }
    Index crowds() const { return std::ssize(crowd_starts) - 1; }
    Index size() const { return sums() + crowds(); }
    /// The states' places lie between these two, among some that stay 0.
    Index first_state() const { return crowd_starts.back(); }
    Index first_jump() const { return size() - jump_kinds; }

    Index height;
    Index bands;
    Index jump_kinds;
    std::vector<std::uint8_t> band_of_state;
    /// Each state's place.
    std::vector<std::int32_t> places;
    /// [band][slice]: the first term. Then the number of terms.
    std::vector<Index> slice_starts;
    /// The first sum of each crowded state or jump, and then the end of the last.
    std::vector<std::int32_t> crowd_starts{0};
};

} // namespace markov
