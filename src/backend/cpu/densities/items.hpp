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

/// if_observed(), where there may be missing values at all.
template <bool HasMissing, class V>
HWY_INLINE V unless_missing(V feature, V value) {
    return HasMissing ? if_observed(feature, value) : value;
}

/// Adds the weighted powers 0 to Powers - 1 of one column's observed values less the pivot.
template <int Powers, bool HasMissing, class Real>
HWY_INLINE void add_powers(const EmissionBlock<Real> &block, const Real *features,
                           const Real *weights, Vector<Real> pivot, double *statistics) {
    Vector<Real> sums[2][Powers];
    for (int n = 0; n < 2 * Powers; ++n)
        sums[n % 2][n / 2] = splat<Real>(0);
    for (Offset tile = 0; tile < block.tiles.count; ++tile) {
        for (int v = 0; v < 2; ++v) {
            const auto feature = load(features + v * lanes<Real>);
            const auto deviation = unless_missing<HasMissing>(feature, feature - pivot);
            auto term = unless_missing<HasMissing>(feature, load(weights + v * lanes<Real>));
            sums[v][0] += term;
            for (int power = 1; power < Powers; ++power, term *= deviation)
                sums[v][power] = hn::MulAdd(term, deviation, sums[v][power]);
        }
        features += (block.columns + 1) * width<Real>;
        weights += block.tiles.stride;
    }
    for (int power = 0; power < Powers; ++power)
        statistics[power] += sum_of<Real>(sums[0][power] + sums[1][power]);
}

/// add_powers() for each state and column, about pivot_of(state, column).
template <int Powers, class Real, class Pivot>
HWY_INLINE void accumulate_powers(const EmissionBlock<Real> &block, const Real *weights,
                                  const Pivot &pivot_of, double *statistics) {
    for (Offset state = 0; state < block.tiles.states; ++state, weights += width<Real>)
        for (Offset column = 0; column < block.columns; ++column, statistics += Powers) {
            const Real *features = block.features + column * width<Real>;
            const auto pivot = splat(pivot_of(state, column));
            if (block.has_missing)
                add_powers<Powers, true>(block, features, weights, pivot, statistics);
            else
                add_powers<Powers, false>(block, features, weights, pivot, statistics);
        }
}

} // namespace markov::cpu::HWY_NAMESPACE
