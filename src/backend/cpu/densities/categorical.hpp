#pragma once

#include "backend/cpu/densities/items.hpp"

namespace markov::cpu::HWY_NAMESPACE {

/// Table look-ups, an item at a time: gather instructions are no faster.
template <class Real>
struct CategoricalDensity {
    static void log_densities(const EmissionBlock<Real> &arguments, Real *values) {
        const EmissionBlock<Real> block = arguments;
        for_each_vector(block, [&](const Real *symbols, Offset at) {
            for (Offset item = 0; item < lanes<Real>; ++item) {
                const bool is_missing = __builtin_isnan(symbols[item]);
                const Real *column =
                    block.parameters + (is_missing ? 0 : static_cast<Offset>(symbols[item]));
                for (Offset state = 0; state < block.tiles.states; ++state)
                    values[at + state * width<Real> + item] =
                        is_missing ? 0 : column[state * block.parameter_stride];
            }
        });
    }

    static void accumulate(const EmissionBlock<Real> &arguments, const Real *weights,
                           double *statistics) {
        const EmissionBlock<Real> block = arguments;
        for_each_vector(block, [&](const Real *symbols, Offset at) {
            for (Offset item = 0; item < lanes<Real>; ++item) {
                if (__builtin_isnan(symbols[item]))
                    continue;
                double *column = statistics + static_cast<Offset>(symbols[item]);
                for (Offset state = 0; state < block.tiles.states; ++state)
                    column[state * block.parameter_stride] +=
                        weights[at + state * width<Real> + item];
            }
        });
    }
};

} // namespace markov::cpu::HWY_NAMESPACE
