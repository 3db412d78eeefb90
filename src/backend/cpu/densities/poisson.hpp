#pragma once

#include "backend/cpu/densities/items.hpp"

namespace markov::cpu::HWY_NAMESPACE {

template <class Real>
struct PoissonDensity {
    using V = Vector<Real>;

    /// count log(count / rate) - (count - rate). Near the rate that cancels, and it is taken from
    /// the series of atanh in v = (count - rate) / (count + rate).
    static HWY_INLINE V deviance(V count, V log_count, V rate, V log_rate) {
        constexpr int terms = sizeof(Real) == sizeof(double) ? 16 : 7;
        const V gap = count - rate;
        const V v = gap / (count + rate);
        const V square = v * v;
        V series = splat<Real>(0);
#pragma GCC unroll 16
        for (int term = terms; term > 0; --term)
            series = hn::MulAdd(series, square, splat(Real{2} / static_cast<Real>(2 * term + 1)));
        const V near = v * hn::MulAdd(count * square, series, gap);
        const V far = count * (log_count - log_rate) - gap;
        return hn::IfThenElse(count == splat<Real>(0), rate,
                              hn::IfThenElse(square < splat(Real{1} / 9), near, far));
    }

    static void log_densities(const EmissionBlock<Real> &arguments, Real *values) {
        const EmissionBlock<Real> block = arguments;
        for_each_vector(block, [&](const Real *features, Offset at) {
            for (Offset column = 0; column < block.columns; ++column) {
                const V count = load(features + column * width<Real>);
                const V log_count = log_of<Real>(count);
                for (Offset state = 0; state < block.tiles.states; ++state) {
                    const Real *rate =
                        block.parameters + state * block.parameter_stride + 2 * column;
                    const V term =
                        hn::Neg(deviance(count, log_count, splat(rate[0]), splat(rate[1])));
                    add_column(if_observed(count, term), column, values + at + state * width<Real>);
                }
            }
        });
    }

    static void accumulate(const EmissionBlock<Real> &block, const Real *weights,
                           double *statistics) {
        accumulate_powers<2>(
            block, weights, [](Offset, Offset) { return Real{0}; }, statistics);
    }
};

} // namespace markov::cpu::HWY_NAMESPACE
