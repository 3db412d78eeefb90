// A sparse chain, laid out so that its steps are quick however skewed its degrees are.
#pragma once

#include "backend/backend.hpp"

namespace markov {

/// Each *sum* adds up some of the transitions into one state. A *slice* holds `height` sums side by
/// side, and a *term* holds an entry of each, so that lanes read neighbouring memory and end
/// together. A state with few arrivals has one sum. A *crowded* one takes whole slices, and its
/// sums are added up afterwards.
///
/// A vector has a *place* for each sum, with those of the crowded states first; then one for each
/// crowded state; and last one for the weight that takes each jump, which counts as crowded too.
struct ArrivalPlan {
    ArrivalPlan(const Transitions &links, const Jumps &jumps, Index slice_height);

    Index slices() const { return std::ssize(slice_starts) - 1; }
    Index sums() const { return slices() * height; }
    Index slots() const { return slice_starts.back() * height; }
    Index crowds() const { return std::ssize(crowd_starts) - 1; }
    Index size() const { return sums() + crowds(); }
    /// The states' places lie between these two, among some that stay 0.
    Index first_state() const { return crowd_starts.back(); }
    Index first_jump() const { return size() - jump_kinds; }

    Index height;
    Index jump_kinds;
    /// Each state's place.
    std::vector<std::int32_t> places;
    /// Each slice's first term, and then the number of terms.
    std::vector<Index> slice_starts{0};
    /// The first sum of each crowded state or jump, and then the end of the last.
    std::vector<std::int32_t> crowd_starts{0};
};

template <class Real>
struct ArrivalSlices {
    ArrivalSlices(const Context &context, const Transitions &links, const Jumps &jumps,
                  Index height);

    ArrivalPlan plan;
    /// [term][sum of the slice]: the place that an entry comes from. Fillers have no weight.
    AlignedArray<std::int32_t> sources;
    AlignedArray<Real> weights;
    /// [jump][place]
    std::vector<Real> landings;
};

/// Tells apart the copies of one matrix.
inline int arrival_variant(Precision precision, const Jumps &jumps) {
    return 2 * static_cast<int>(precision) + (jumps.empty() ? 0 : 1);
}

} // namespace markov
