#pragma once

#include "backend/cpu/densities/items.hpp"

namespace markov::cpu::HWY_NAMESPACE {

/// Plain likelihoods arrive as logarithms too, since they must be taken before narrowing.
template <class Real>
struct SuppliedDensity {
    static void log_densities(const EmissionBlock<Real> &block, Real *values) {
        const Offset end = block.columns * width<Real>;
        for_each_vector(block, [&](const Real *features, Offset at) {
            for (Offset state = 0; state < end; state += width<Real>)
                store(load(features + state), values + at + state);
        });
    }

    static void accumulate(const EmissionBlock<Real> &, const Real *, double *) {}
};

} // namespace markov::cpu::HWY_NAMESPACE
