// The entries of a sparse chain, where an ArrivalPlan puts them.
#pragma once

#include "backend/backend.hpp"
#include "backend/lanes/arrival_plan.hpp"

namespace markov {

template <class Real>
struct ArrivalSlices {
    ArrivalSlices(const Context &context, const Transitions &links, const Jumps &jumps,
                  Index height, Index bands = 1);

    ArrivalPlan plan;
    /// [term][sum of the slice]: the place that an entry comes from. Fillers have no weight.
    AlignedArray<std::int32_t> sources;
    AlignedArray<Real> weights;
    /// [jump][place]
    std::vector<Real> landings;
};

/// Tells apart the copies of one matrix.
inline int arrival_variant(Precision precision, const Jumps &jumps, Index bands = 1) {
    return 4 * static_cast<int>(bands) + 2 * static_cast<int>(precision) + (jumps.empty() ? 0 : 1);
}

} // namespace markov
