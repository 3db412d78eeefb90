#pragma once

#include "backend/cpu/densities/items.hpp"

namespace markov::cpu::HWY_NAMESPACE {

template <class Real>
struct RegressionDensity {
    using V = Vector<Real>;
    enum Field { normaliser_field, scale_field, line_field };

    static HWY_INLINE V residual_of(const Real *line, const Real *features, Offset columns) {
        V residual = load(features) - splat(line[0]);
        for (Offset column = 1; column < columns; ++column)
            residual =
                hn::NegMulAdd(splat(line[column]), load(features + column * width<Real>), residual);
        return residual;
    }

    /// NaN for the items that lack a value, and zero for the others.
    static HWY_INLINE V gaps_of(const EmissionBlock<Real> &block, const Real *features) {
        V gaps = splat<Real>(0);
        for (Offset column = 0; column < block.columns && block.has_missing; ++column)
            gaps = hn::MulAdd(load(features + column * width<Real>), splat<Real>(0), gaps);
        return gaps;
    }

    static void log_densities(const EmissionBlock<Real> &arguments, Real *values) {
        const EmissionBlock<Real> block = arguments;
        for_each_vector(block, [&](const Real *features, Offset at) {
            const V gaps = gaps_of(block, features);
            for (Offset state = 0; state < block.tiles.states; ++state) {
                const Real *fields = block.parameters + state * block.parameter_stride;
                const V z = residual_of(fields + line_field, features, block.columns) *
                            splat(fields[scale_field]);
                // In a whole row, NaN comes only from an overflow.
                const V density =
                    hn::IfThenElse(hn::IsNaN(z), splat(-unbounded<Real>),
                                   hn::NegMulAdd(z, z, splat(fields[normaliser_field])));
                store(if_observed(gaps, density), values + at + state * width<Real>);
            }
        });
    }

    /// Gives each vector of items its weights, its residuals and then its regressors, each about
    /// its pivot. Items without weight are all zeros.
    static HWY_INLINE void tabulate(const EmissionBlock<Real> &block, const Real *line,
                                    const Real *weights, Real *terms) {
        const Real *pivots = line + block.columns;
        for_each_vector(block, [&](const Real *features, Offset at) {
            const V weight = if_observed(gaps_of(block, features), load(weights + at));
            const auto counts = weight > splat<Real>(0);
            store(weight, terms);
            store(hn::IfThenElseZero(counts, residual_of(line, features, block.columns)),
                  terms + lanes<Real>);
            for (Offset column = 1; column < block.columns; ++column)
                store(hn::IfThenElseZero(counts, load(features + column * width<Real>) -
                                                     splat(pivots[column])),
                      terms + (1 + column) * lanes<Real>);
            terms += (1 + block.columns) * lanes<Real>;
        });
    }

    /// The sum over the items of term(vectors), for the vectors that tabulate() gave each.
    template <class Term>
    static HWY_INLINE double total(const EmissionBlock<Real> &block, const Real *terms,
                                   const Term &term) {
        const Offset stride = (1 + block.columns) * lanes<Real>;
        V sums[] = {splat<Real>(0), splat<Real>(0)};
        for (Offset tile = 0; tile < block.tiles.count; ++tile, terms += 2 * stride) {
            sums[0] += term(terms);
            sums[1] += term(terms + stride);
        }
        return sum_of<Real>(sums[0] + sums[1]);
    }

    static void accumulate(const EmissionBlock<Real> &arguments, const Real *weights,
                           double *statistics) {
        const EmissionBlock<Real> block = arguments;
        const Offset columns = block.columns;
        for (Offset state = 0; state < block.tiles.states; ++state) {
            const Real *fields = block.parameters + state * block.parameter_stride;
            tabulate(block, fields + line_field + columns, weights + state * width<Real>,
                     block.scratch);
            const auto add = [&](const auto &term) {
                *statistics++ += total(block, block.scratch, term);
            };
            add([](const Real *terms) { return load(terms); });
            for (Offset a = 1; a <= columns; ++a)
                add([a](const Real *terms) { return load(terms) * load(terms + a * lanes<Real>); });
            for (Offset a = 1; a <= columns; ++a)
                for (Offset b = 1; b <= a; ++b)
                    add([a, b](const Real *terms) {
                        return load(terms) * load(terms + a * lanes<Real>) *
                               load(terms + b * lanes<Real>);
                    });
        }
    }
};

} // namespace markov::cpu::HWY_NAMESPACE
