#pragma once

#include "backend/cpu/densities/items.hpp"

namespace markov::cpu::HWY_NAMESPACE {

template <class Real>
struct FullGaussianDensity {
    using V = Vector<Real>;

    /// The parts of one state's parameters.
    struct Fields {
        Fields(const Real *block, Offset columns)
            : normaliser(block), means(block + 1), pivots(means + columns),
              whitening(pivots + columns), presence(whitening + columns * (columns + 1) / 2) {}

        const Real *regression() const { return presence + 1; }

        const Real *normaliser;
        const Real *means;
        const Real *pivots;
        const Real *whitening;
        const Real *presence;
    };

    static Offset statistics_per_state(Offset columns) {
        return 1 + columns + columns * (columns + 1) / 2;
    }

    /// Calls visit(fields, features, at, state, mask) for each state and vector of items: once for
    /// each pattern among the items, which the mask picks out. The scratch then holds their
    /// deviations from the state's means, with zeros where they are missing.
    template <class Visit>
    static HWY_INLINE void for_each_pattern(const EmissionBlock<Real> &block, const Visit &visit) {
        for_each_vector(block, [&](const Real *features, Offset at) {
            const Real *patterns = features + block.columns * width<Real>;
            auto waiting = hn::FirstN(tag<Real>, lanes<Real>);
            while (!hn::AllFalse(tag<Real>, waiting)) {
                const Real pattern =
                    block.has_missing ? patterns[hn::FindFirstTrue(tag<Real>, waiting)] : 0;
                const auto mask = block.has_missing ? load(patterns) == splat(pattern) : waiting;
                waiting = hn::AndNot(mask, waiting);
                for (Offset state = 0; state < block.tiles.states; ++state) {
                    const Offset index = static_cast<Offset>(pattern) * block.tiles.states + state;
                    const Fields fields(block.parameters + index * block.parameter_stride,
                                        block.columns);
                    for (Offset a = 0; a < block.columns; ++a) {
                        const V feature = load(features + a * width<Real>);
                        store(if_observed(feature, feature - splat(fields.means[a])),
                              block.scratch + a * lanes<Real>);
                    }
                    visit(fields, features, at + state * width<Real>, state, mask);
                }
            }
        });
    }

    static HWY_INLINE V dot(const Real *coefficients, const Real *deviations, Offset count) {
        V sum = splat<Real>(0);
        for (Offset b = 0; b < count; ++b)
            sum = hn::MulAdd(splat(coefficients[b]), load(deviations + b * lanes<Real>), sum);
        return sum;
    }

    static void log_densities(const EmissionBlock<Real> &arguments, Real *values) {
        const EmissionBlock<Real> block = arguments;
        for_each_pattern(
            block, [&](const Fields &fields, const Real *, Offset at, Offset, auto mask) {
                V density = splat(*fields.normaliser);
                for (Offset a = 0; a < block.columns; ++a) {
                    const V z = dot(fields.whitening + a * (a + 1) / 2, block.scratch, a + 1);
                    density = hn::NegMulAdd(z, z, density);
                }
                // NaN comes only from an overflow.
                density = hn::IfThenElse(hn::IsNaN(density), splat(-unbounded<Real>), density);
                hn::BlendedStore(density, mask, tag<Real>, values + at);
            });
    }

    static void accumulate(const EmissionBlock<Real> &arguments, const Real *weights,
                           double *statistics) {
        const EmissionBlock<Real> block = arguments;
        const Offset columns = block.columns;
        const Offset per_state = statistics_per_state(columns);
        Real *about_pivots = block.scratch + columns * lanes<Real>;
        for_each_pattern(block, [&](const Fields &fields, const Real *features, Offset at,
                                    Offset state, auto mask) {
            if (block.has_missing && *fields.presence == 0)
                return;
            const V weight = hn::IfThenElseZero(mask, load(weights + at));
            const double total = sum_of<Real>(weight);
            double *sums = statistics + state * per_state;
            double *products = sums + 1 + columns;
            sums[0] += total;
            for (Offset a = 0, entry = 0; a < columns; ++a) {
                const V feature = load(features + a * width<Real>);
                V deviation = feature - splat(fields.pivots[a]);
                if (block.has_missing)
                    deviation = hn::IfThenElse(
                        hn::IsNaN(feature),
                        splat(fields.means[a] - fields.pivots[a]) +
                            dot(fields.regression() + a * columns, block.scratch, columns),
                        deviation);
                store(deviation, about_pivots + a * lanes<Real>);
                const V term = weight * deviation;
                sums[1 + a] += sum_of<Real>(term);
                for (Offset b = 0; b <= a; ++b, ++entry) {
                    products[entry] += sum_of<Real>(term * load(about_pivots + b * lanes<Real>));
                    if (block.has_missing)
                        products[entry] += total * fields.regression()[columns * columns + entry];
                }
            }
        });
    }
};

} // namespace markov::cpu::HWY_NAMESPACE
