#pragma once

#include "backend/cpu/densities/items.hpp"

namespace markov::cpu::HWY_NAMESPACE {

/// A state at a time, whose components appear as states to the density `Component`.
template <class Real, class Component>
struct MixtureDensity {
    using V = Vector<Real>;
    enum Field { count_field, stride_field, log_weights_field };

    /// The block of a state's components.
    static EmissionBlock<Real> components_of(const EmissionBlock<Real> &block, Offset state) {
        const Real *fields = block.parameters + state * block.parameter_stride;
        const auto count = static_cast<int>(fields[count_field]);
        EmissionBlock<Real> parts = block;
        parts.tiles = {block.tiles.count, count, count * width<Real>};
        parts.parameters = fields + log_weights_field + count;
        parts.parameter_stride = static_cast<Offset>(fields[stride_field]);
        return parts;
    }

    static Real *component_tiles(const EmissionBlock<Real> &block) {
        return block.scratch + 2 * block.columns * width<Real>;
    }

    /// `value`, but zero for the items that have no observed column.
    static HWY_INLINE V unless_wholly_missing(const EmissionBlock<Real> &block,
                                              const Real *features, V value) {
        if (!block.has_missing)
            return value;
        auto is_missing = hn::IsNaN(load(features));
        for (Offset column = 1; column < block.columns; ++column)
            is_missing = hn::And(is_missing, hn::IsNaN(load(features + column * width<Real>)));
        return hn::IfThenZeroElse(is_missing, value);
    }

    /// Calls visit(features, at, terms, peak, total) for each vector of items. `terms` holds each
    /// component's weighted density over exp(peak), and `total` is their sum.
    template <class Visit>
    static HWY_INLINE void for_each_sum(const EmissionBlock<Real> &block,
                                        const EmissionBlock<Real> &parts, const Visit &visit) {
        const Offset count = parts.tiles.states;
        const Real *log_weights = parts.parameters - count;
        Real *tiles = component_tiles(block);
        Component::log_densities(parts, tiles);
        Offset vector = 0;
        for_each_vector(block, [&](const Real *features, Offset at) {
            Real *terms = tiles + vector / 2 * parts.tiles.stride + vector % 2 * lanes<Real>;
            ++vector;
            const auto term_of = [&](Offset component) {
                return load(terms + component * width<Real>) + splat(log_weights[component]);
            };
            V peak = finite<Real>(term_of(0));
            for (Offset component = 1; component < count; ++component)
                peak = hn::Max(peak, term_of(component));
            V total = splat<Real>(0);
            for (Offset component = 0; component < count; ++component) {
                const V term = exp_or_zero<Real>(term_of(component) - peak);
                store(term, terms + component * width<Real>);
                total += term;
            }
            visit(features, at, terms, peak, total);
        });
    }

    static void log_densities(const EmissionBlock<Real> &arguments, Real *values) {
        const EmissionBlock<Real> block = arguments;
        for (Offset state = 0; state < block.tiles.states; ++state)
            for_each_sum(block, components_of(block, state),
                         [&](const Real *features, Offset at, Real *, V peak, V total) {
                             const V density = peak + log_of<Real>(total);
                             store(unless_wholly_missing(block, features, density),
                                   values + at + state * width<Real>);
                         });
    }

    static void accumulate(const EmissionBlock<Real> &arguments, const Real *weights,
                           double *statistics) {
        const EmissionBlock<Real> block = arguments;
        Real *shares = component_tiles(block);
        for (Offset state = 0; state < block.tiles.states; ++state) {
            const EmissionBlock<Real> parts = components_of(block, state);
            const Offset count = parts.tiles.states;
            for_each_sum(
                block, parts, [&](const Real *features, Offset at, Real *terms, V, V total) {
                    // The total is at least 1, or else every term is 0.
                    const V scale = unless_wholly_missing(block, features,
                                                          load(weights + at + state * width<Real>) /
                                                              hn::Max(total, splat<Real>(1)));
                    for (Real *term = terms; term < terms + parts.tiles.stride; term += width<Real>)
                        store(load(term) * scale, term);
                });
            Component::accumulate(parts, shares, statistics);
            statistics += count * Component::statistics_per_state(block.columns);
            for (Offset component = 0; component < count; ++component) {
                V sum = splat<Real>(0);
                for_each_vector(parts, [&](const Real *, Offset at) {
                    sum += load(shares + at + component * width<Real>);
                });
                *statistics++ += sum_of<Real>(sum);
            }
        }
    }
};

} // namespace markov::cpu::HWY_NAMESPACE
