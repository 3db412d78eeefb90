// Walking the items of an EmissionBlock.
#pragma once

#include "backend/cpu/simd/vector.hpp"

namespace markov::cpu::HWY_NAMESPACE {

/// Calls visit(features, at) for each vector of items: with its first column, and with the offset
/// of its first state in the tiles. Later columns and states follow `width` elements apart.
template <class Real, class Visit>
HWY_INLINE void for_each_vector(const EmissionBlock<Real> &block, const Visit &visit) {
    const Tiles tiles = block.tiles;
    const Real *features = block.features;
    const Offset feature_stride = (block.columns + 1) * width<Real>;
    for (Offset tile = 0; tile < tiles.count; ++tile)
        for (Offset half = 0; half < width<Real>; half += lanes<Real>)
            visit(features + tile * feature_stride + half, tile * tiles.stride + half);
}

/// `value` where `feature` is observed, and zero where it is missing.
template <class V>
HWY_INLINE V if_observed(V feature, V value) {
    return hn::IfThenZeroElse(hn::IsNaN(feature), value);
}

/// Sets a state's log-density for its first column, and adds to it for the later ones.
template <class Real>
HWY_INLINE void add_column(Vector<Real> term, Offset column, Real *value) {
    store(column == 0 ? term : load(value) + term, value);
}

/// For each state and column, adds the weighted powers 0 to Powers - 1 of the observed values less
/// pivot_of(state, column).
template <int Powers, class Real, class Pivot>
HWY_INLINE void accumulate_powers(const EmissionBlock<Real> &block, const Real *weights,
                                  const Pivot &pivot_of, double *statistics) {
    for (Offset state = 0; state < block.tiles.states; ++state)
        for (Offset column = 0; column < block.columns; ++column) {
            const auto pivot = splat(pivot_of(state, column));
            Vector<Real> sums[Powers];
            for (auto &sum : sums)
                sum = splat<Real>(0);
            for_each_vector(block, [&](const Real *features, Offset at) {
                const auto feature = load(features + column * width<Real>);
                const auto deviation = if_observed(feature, feature - pivot);
                auto term = if_observed(feature, load(weights + at + state * width<Real>));
                for (auto &sum : sums) {
                    sum += term;
                    term *= deviation;
                }
            });
            for (const auto &sum : sums)
                *statistics++ += sum_of<Real>(sum);
        }
}

} // namespace markov::cpu::HWY_NAMESPACE
