#pragma once

#include "backend/cpu/densities/scalar_kinds.hpp"

namespace markov::cpu::HWY_NAMESPACE {

template <class Real>
struct ScalarColumnsDensity {
    using V = Vector<Real>;
    using Kinds = ScalarKinds<Real>;
    using Block = EmissionBlock<Real>;

    static HWY_INLINE const Real *fields_of(const Block &block, Offset state, Offset column) {
        return block.parameters + state * block.parameter_stride + column * column_fields + 1;
    }

    static HWY_INLINE ColumnKind kind_of(const Block &block, Offset column) {
        return static_cast<ColumnKind>(static_cast<int>(block.parameters[column * column_fields]));
    }

    static HWY_INLINE Offset statistics_of(const Block &block, Offset column) {
        const ColumnKind kind = kind_of(block, column);
        return kind == ColumnKind::categorical ? static_cast<Offset>(fields_of(block, 0, column)[1])
                                               : column_statistics[static_cast<int>(kind)];
    }

    /// Requires a kind other than categorical.
    template <class Visit>
    static HWY_INLINE void visit_kind(ColumnKind kind, const Visit &visit) {
        switch (kind) {
        case ColumnKind::bernoulli:
            return visit(typename Kinds::Bernoulli());
        case ColumnKind::poisson:
            return visit(typename Kinds::Poisson());
        case ColumnKind::exponential:
            return visit(typename Kinds::Exponential());
        case ColumnKind::gaussian:
            return visit(typename Kinds::Gaussian());
        case ColumnKind::log_normal:
            return visit(typename Kinds::LogNormal());
        case ColumnKind::gamma:
            return visit(typename Kinds::Gamma());
        case ColumnKind::student_t:
            return visit(typename Kinds::StudentT());
        case ColumnKind::von_mises:
            return visit(typename Kinds::VonMises());
        default: // It never runs in float32.
            if constexpr (sizeof(Real) == sizeof(double))
                visit(typename Kinds::NegativeBinomial());
        }
    }

    /// A missing value is worked as 1, which every kind allows, and then left out.
    template <class Kind>
    static HWY_INLINE typename Kinds::Value prepare(V feature) {
        return Kind::prepare(hn::IfThenElse(hn::IsNaN(feature), splat<Real>(1), feature));
    }

    template <class Kind>
    static HWY_NOINLINE void add_densities(const Block &arguments, Offset column, Real *values) {
        const Block block = arguments;
        for_each_vector(block, [&](const Real *features, Offset at) {
            const V feature = load(features + column * width<Real>);
            const auto value = prepare<Kind>(feature);
            const V shared = Kind::shared(value);
            for (Offset state = 0; state < block.tiles.states; ++state) {
                const V term = shared + Kind::log_density(value, fields_of(block, state, column));
                add_column(if_observed(feature, term), column, values + at + state * width<Real>);
            }
        });
    }

    static void add_table_densities(const Block &arguments, Offset column, Real *values) {
        const Block block = arguments;
        const Real *table = block.parameters + static_cast<Offset>(fields_of(block, 0, column)[0]);
        for_each_vector(block, [&](const Real *features, Offset at) {
            for (Offset item = 0; item < lanes<Real>; ++item) {
                const Real symbol = features[column * width<Real> + item];
                const bool is_missing = __builtin_isnan(symbol);
                const Real *entry = table + (is_missing ? 0 : static_cast<Offset>(symbol));
                for (Offset state = 0; state < block.tiles.states; ++state) {
                    Real &value = values[at + state * width<Real> + item];
                    value = (column == 0 ? 0 : value) +
                            (is_missing ? 0 : entry[state * block.parameter_stride]);
                }
            }
        });
    }

    static void log_densities(const Block &block, Real *values) {
        for (Offset column = 0; column < block.columns; ++column) {
            if (kind_of(block, column) == ColumnKind::categorical)
                add_table_densities(block, column, values);
            else
                visit_kind(kind_of(block, column), [&](auto kind) {
                    add_densities<decltype(kind)>(block, column, values);
                });
        }
    }

    /// Prepares a batch of vectors once, and then takes each state through it. The statistics of
    /// successive states are `stride` apart.
    template <class Kind>
    static HWY_NOINLINE void add_terms(const Block &arguments, Offset column, const Real *weights,
                                       double *statistics, Offset stride) {
        constexpr int count = column_statistics[static_cast<int>(Kind::kind)];
        constexpr Offset batch = 64;
        const Block block = arguments;
        const auto place = [](Offset vector, Offset tile_stride) {
            return vector / 2 * tile_stride + vector % 2 * lanes<Real>;
        };
        V features[batch];
        typename Kinds::Value prepared[batch];
        for (Offset first = 0; first < 2 * block.tiles.count; first += batch) {
            const Offset vectors = HWY_MIN(batch, 2 * block.tiles.count - first);
            for (Offset n = 0; n < vectors; ++n) {
                features[n] = load(block.features + column * width<Real> +
                                   place(first + n, (block.columns + 1) * width<Real>));
                prepared[n] = prepare<Kind>(features[n]);
            }
            for (Offset state = 0; state < block.tiles.states; ++state) {
                V sums[count];
                for (V &sum : sums)
                    sum = splat<Real>(0);
                for (Offset n = 0; n < vectors; ++n) {
                    const V weight =
                        if_observed(features[n], load(weights + state * width<Real> +
                                                      place(first + n, block.tiles.stride)));
                    V terms[count];
                    Kind::terms(prepared[n], fields_of(block, state, column), terms);
#pragma GCC unroll 8
                    for (int term = 0; term < count; ++term)
                        sums[term] = hn::MulAdd(weight, terms[term], sums[term]);
                }
                for (int term = 0; term < count; ++term)
                    statistics[state * stride + term] += sum_of<Real>(sums[term]);
            }
        }
    }

    static void add_symbols(const Block &arguments, Offset column, const Real *weights,
                            double *statistics, Offset stride) {
        const Block block = arguments;
        for_each_vector(block, [&](const Real *features, Offset at) {
            for (Offset item = 0; item < lanes<Real>; ++item) {
                const Real symbol = features[column * width<Real> + item];
                for (Offset state = 0; state < block.tiles.states && !__builtin_isnan(symbol);
                     ++state)
                    statistics[state * stride + static_cast<Offset>(symbol)] +=
                        weights[at + state * width<Real> + item];
            }
        });
    }

    static void accumulate(const Block &block, const Real *weights, double *statistics) {
        Offset stride = 0;
        for (Offset column = 0; column < block.columns; ++column)
            stride += statistics_of(block, column);
        for (Offset column = 0; column < block.columns; ++column) {
            if (kind_of(block, column) == ColumnKind::categorical)
                add_symbols(block, column, weights, statistics, stride);
            else
                visit_kind(kind_of(block, column), [&](auto kind) {
                    add_terms<decltype(kind)>(block, column, weights, statistics, stride);
                });
            statistics += statistics_of(block, column);
        }
    }
};

} // namespace markov::cpu::HWY_NAMESPACE
