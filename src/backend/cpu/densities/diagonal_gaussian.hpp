#pragma once

#include "backend/cpu/densities/items.hpp"

namespace markov::cpu::HWY_NAMESPACE {

template <class Real>
struct DiagonalGaussianDensity {
    enum Field { mean_field, scale_field, normaliser_field, pivot_field, fields };

    static Offset statistics_per_state(Offset columns) { return 3 * columns; }

    /// Columns go through the registers a few at a time, from `first` on.
    template <int Columns, bool HasMissing>
    static void add_columns(const EmissionBlock<Real> &arguments, Offset first, Real *values) {
        const EmissionBlock<Real> block = arguments;
        for (Offset state = 0; state < block.tiles.states; ++state) {
            const Real *field = block.parameters + state * block.parameter_stride + first * fields;
            Vector<Real> means[Columns];
            Vector<Real> scales[Columns];
            auto normaliser = splat<Real>(0);
            for (int n = 0; n < Columns; ++n) {
                means[n] = splat(field[n * fields + mean_field]);
                scales[n] = splat(field[n * fields + scale_field]);
                normaliser += splat(field[n * fields + normaliser_field]);
            }
            for_each_vector(block, [&](const Real *features, Offset at) {
                auto sum = normaliser;
                for (int n = 0; n < Columns; ++n) {
                    const auto feature = load(features + (first + n) * width<Real>);
                    const auto z = (feature - means[n]) * scales[n];
                    sum = unless_missing<HasMissing>(feature, hn::NegMulAdd(z, z, sum));
                }
                add_column(sum, first, values + at + state * width<Real>);
            });
        }
    }

    static void log_densities(const EmissionBlock<Real> &block, Real *values) {
        Offset column = 0;
        for (; column < block.columns && block.has_missing; ++column)
            add_columns<1, true>(block, column, values);
        for (; column + 4 <= block.columns; column += 4)
            add_columns<4, false>(block, column, values);
        for (; column + 2 <= block.columns; column += 2)
            add_columns<2, false>(block, column, values);
        if (column < block.columns)
            add_columns<1, false>(block, column, values);
    }

    static void accumulate(const EmissionBlock<Real> &block, const Real *weights,
                           double *statistics) {
        const auto pivot_of = [&](Offset state, Offset column) {
            return block.parameters[state * block.parameter_stride + column * fields + pivot_field];
        };
        accumulate_powers<3>(block, weights, pivot_of, statistics);
    }
};

} // namespace markov::cpu::HWY_NAMESPACE
