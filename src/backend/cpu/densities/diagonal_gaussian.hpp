#pragma once

#include "backend/cpu/densities/items.hpp"

namespace markov::cpu::HWY_NAMESPACE {

template <class Real>
struct DiagonalGaussianDensity {
    enum Field { mean_field, scale_field, normaliser_field, pivot_field, fields };

    static void log_densities(const EmissionBlock<Real> &arguments, Real *values) {
        const EmissionBlock<Real> block = arguments;
        for (Offset state = 0; state < block.tiles.states; ++state)
            for (Offset column = 0; column < block.columns; ++column) {
                const Real *field =
                    block.parameters + state * block.parameter_stride + column * fields;
                const auto mean = splat(field[mean_field]);
                const auto scale = splat(field[scale_field]);
                const auto normaliser = splat(field[normaliser_field]);
                for_each_vector(block, [&](const Real *features, Offset at) {
                    const auto feature = load(features + column * width<Real>);
                    const auto z = (feature - mean) * scale;
                    add_column(if_observed(feature, hn::NegMulAdd(z, z, normaliser)), column,
                               values + at + state * width<Real>);
                });
            }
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
