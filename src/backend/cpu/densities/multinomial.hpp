#pragma once

#include "backend/cpu/densities/poisson.hpp"

namespace markov::cpu::HWY_NAMESPACE {

/// Each count is Poisson, with its share of the row's trials as the rate.
template <class Real>
struct MultinomialDensity {
    using V = Vector<Real>;

    static HWY_INLINE V trials_of(const EmissionBlock<Real> &block, const Real *features) {
        V trials = splat<Real>(0);
        for (Offset column = 0; column < block.columns; ++column) {
            const V count = load(features + column * width<Real>);
            trials += if_observed(count, count);
        }
        return trials;
    }

    /// A state's probability of the columns that are observed.
    static HWY_INLINE V observed_mass(const EmissionBlock<Real> &block, const Real *features,
                                      const Real *shares) {
        V mass = splat<Real>(0);
        for (Offset column = 0; column < block.columns; ++column)
            mass += if_observed(load(features + column * width<Real>), splat(shares[2 * column]));
        return mass;
    }

    static void log_densities(const EmissionBlock<Real> &arguments, Real *values) {
        const EmissionBlock<Real> block = arguments;
        Real *log_counts = block.scratch;
        for_each_vector(block, [&](const Real *features, Offset at) {
            for (Offset column = 0; column < block.columns; ++column)
                store(log_of<Real>(load(features + column * width<Real>)),
                      log_counts + column * lanes<Real>);
            const V trials = trials_of(block, features);
            const V log_trials = log_of<Real>(trials);
            for (Offset state = 0; state < block.tiles.states; ++state) {
                const Real *shares = block.parameters + state * block.parameter_stride;
                V inverse = splat<Real>(1);
                V log_scale = log_trials;
                if (block.has_missing) {
                    const V mass = observed_mass(block, features, shares);
                    inverse = hn::IfThenElse(mass > splat<Real>(0), inverse / mass, inverse);
                    log_scale += log_of<Real>(inverse);
                }
                V deviance = splat<Real>(0);
                for (Offset column = 0; column < block.columns; ++column) {
                    const V count = load(features + column * width<Real>);
                    deviance +=
                        if_observed(count, PoissonDensity<Real>::deviance(
                                               count, load(log_counts + column * lanes<Real>),
                                               trials * (splat(shares[2 * column]) * inverse),
                                               log_scale + splat(shares[2 * column + 1])));
                }
                store(hn::Neg(deviance), values + at + state * width<Real>);
            }
        });
    }

    /// Adds the expected values of the missing counts.
    static void impute(const EmissionBlock<Real> &block, const Real *weights, const Real *shares,
                       double *statistics) {
        // float32 runs only with larger probabilities than its floor.
        const V least_mass = splat(static_cast<Real>(sizeof(Real) == 8 ? 1e-100 : 1e-20));
        for_each_vector(block, [&](const Real *features, Offset at) {
            const V scale = load(weights + at) * trials_of(block, features) /
                            hn::Max(observed_mass(block, features, shares), least_mass);
            for (Offset column = 0; column < block.columns; ++column) {
                const auto is_missing = hn::IsNaN(load(features + column * width<Real>));
                statistics[column] +=
                    shares[2 * column] * sum_of<Real>(hn::IfThenElseZero(is_missing, scale));
            }
        });
    }

    static void accumulate(const EmissionBlock<Real> &arguments, const Real *weights,
                           double *statistics) {
        const EmissionBlock<Real> block = arguments;
        for (Offset state = 0; state < block.tiles.states; ++state) {
            for (Offset column = 0; column < block.columns; ++column) {
                V sum = splat<Real>(0);
                for_each_vector(block, [&](const Real *features, Offset at) {
                    const V count = load(features + column * width<Real>);
                    sum = hn::MulAdd(load(weights + at), if_observed(count, count), sum);
                });
                statistics[column] += sum_of<Real>(sum);
            }
            if (block.has_missing)
                impute(block, weights, block.parameters + state * block.parameter_stride,
                       statistics);
            weights += width<Real>;
            statistics += block.columns;
        }
    }
};

} // namespace markov::cpu::HWY_NAMESPACE
