// Batch and layer normalisation.
#pragma once

#include "backend/cpu/network_kernels.hpp"
#include "backend/cpu/simd/spans.hpp"

namespace markov::cpu::HWY_NAMESPACE {

template <bool IsBackward>
constexpr int norm_sums = IsBackward ? 4 : 2;

/// Only going backward does it call gradient().
template <class Value, int Count, class Gradient>
HWY_INLINE void add_norm_terms(Value deviation, const Gradient &gradient, Value (&sums)[Count]) {
    sums[0] += deviation;
    sums[1] = hn::MulAdd(deviation, deviation, sums[1]);
    if constexpr (Count == norm_sums<true>) {
        const Value g = gradient();
        sums[2] += g;
        sums[3] = hn::MulAdd(g, deviation, sums[3]);
    }
}

template <class Value>
HWY_INLINE Value map_forward(const NormMap<Value> &map, Value x) {
    return hn::MulAdd(x - map.centre, map.factor, map.addend);
}

template <class Value>
HWY_INLINE Value map_backward(const NormMap<Value> &map, Value x, Value g) {
    return (g - map.gradient_centre + hn::MulAdd(x - map.centre, map.slope, map.addend)) *
           map.factor;
}

/// Applies `convert` to each member.
template <class Value, class Convert>
HWY_INLINE auto converted(const NormMap<Value> &map, const Convert &convert) {
    return NormMap<decltype(convert(map.centre))>{convert(map.centre), convert(map.factor),
                                                  convert(map.addend), convert(map.gradient_centre),
                                                  convert(map.slope)};
}

template <class Tag, class Real>
HWY_INLINE auto splat_map(Tag d, const NormMap<Real> &map) {
    return converted(map, [d](Real value) MARKOV_INLINED { return hn::Set(d, value); });
}

/// Calls visit(run, offset, count) for each row's part of each run.
template <class Real, class Visit>
HWY_INLINE void for_each_run(const Patch<Real> &patch, Runs runs, const Visit &visit) {
    for (Offset row = 0; row < patch.rows; ++row)
        for (Offset run = 0, first = 0; first < patch.columns; ++run) {
            const Offset end = HWY_MIN((run + 1) * runs.length - runs.skipped, patch.columns);
            visit(run, row * patch.stride + first, end - first);
            first = end;
        }
}

/// Several rows share each load and store of the sums.
template <bool IsBackward, Offset Rows, class Real>
HWY_INLINE void sum_columns(const Patch<Real> &patch, Offset top, const double *pivots,
                            double *totals, Offset pitch) {
    for_each_vector<double>(patch.columns, [&](auto d, Offset column) MARKOV_INLINED {
        decltype(hn::Zero(d)) sums[norm_sums<IsBackward>];
        for (int n = 0; n < norm_sums<IsBackward>; ++n)
            sums[n] = hn::LoadU(d, totals + n * pitch + column);
#pragma GCC unroll 4
        for (Offset row = 0; row < Rows; ++row) {
            const Offset at = (top + row) * patch.stride + column;
            add_norm_terms(
                load_wide(d, patch.input + at) - hn::LoadU(d, pivots + column),
                [&]() MARKOV_INLINED { return load_wide(d, patch.target + at); }, sums);
        }
        for (int n = 0; n < norm_sums<IsBackward>; ++n)
            hn::StoreU(sums[n], d, totals + n * pitch + column);
    });
}

template <bool IsBackward, class Real>
void sum_runs(const Patch<Real> patch, Runs runs, const double *pivots, double *totals,
              Offset pitch) {
    if (runs.length == 1) {
        constexpr Offset together = 4;
        Offset top = 0;
        for (; top + together <= patch.rows; top += together)
            sum_columns<IsBackward, together>(patch, top, pivots, totals, pitch);
        for (; top < patch.rows; ++top)
            sum_columns<IsBackward, 1>(patch, top, pivots, totals, pitch);
        return;
    }
    for_each_run(patch, runs, [&](Offset run, Offset first, Offset count) MARKOV_INLINED {
        double own[norm_sums<IsBackward>];
        sum_along(count, own, [&](auto d, Offset at, auto &sums) MARKOV_INLINED {
            add_norm_terms(
                load_wide(d, patch.input + first + at) - hn::Set(d, pivots[run]),
                [&]() MARKOV_INLINED { return load_wide(d, patch.target + first + at); }, sums);
        });
        for (int n = 0; n < norm_sums<IsBackward>; ++n)
            totals[n * pitch + run] += own[n];
    });
}

template <bool IsBackward, class Real>
void map_runs(const Patch<Real> patch, Runs runs, const NormMap<const Real *> maps) {
    const auto apply = [&](auto d, const auto &map, Offset at) MARKOV_INLINED {
        const auto x = hn::LoadU(d, patch.input + at);
        if constexpr (IsBackward)
            hn::StoreU(map_backward(map, x, hn::LoadU(d, patch.target + at)), d, patch.target + at);
        else
            hn::StoreU(map_forward(map, x), d, patch.target + at);
    };
    if (runs.length == 1) {
        for (Offset row = 0; row < patch.rows; ++row)
            for_each_vector<Real>(patch.columns, [&](auto d, Offset column) MARKOV_INLINED {
                const auto own = [&](const Real *all)
                                     MARKOV_INLINED { return hn::LoadU(d, all + column); };
                apply(d, converted(maps, own), row * patch.stride + column);
            });
        return;
    }
    for_each_run(patch, runs, [&](Offset run, Offset first, Offset count) MARKOV_INLINED {
        const auto map = converted(maps, [run](const Real *all) { return all[run]; });
        for_each_vector<Real>(count, [&](auto d, Offset at) MARKOV_INLINED {
            apply(d, splat_map(d, map), first + at);
        });
    });
}

template <bool IsBackward, class Real>
HWY_INLINE NormSums sum_row(Offset count, const Real *x, const Real *g, const Real *scale) {
    NormSums row{static_cast<double>(count), x[0], 0, 0, 0, 0};
    for (bool is_last = false;; is_last = true) {
        double own[norm_sums<IsBackward>];
        sum_along(count, own, [&](auto d, Offset at, auto &sums) MARKOV_INLINED {
            add_norm_terms(
                load_wide(d, x + at) - hn::Set(d, row.pivot),
                [&]() MARKOV_INLINED {
                    // Rounded as it is when mapped, so that equal products cancel their mean.
                    return widened(d, load_narrow(d, g + at) * load_narrow(d, scale + at));
                },
                sums);
        });
        row.deviations = own[0];
        row.squares = own[1];
        if constexpr (IsBackward) {
            row.gradients = own[2];
            row.products = own[3];
        }
        if (is_last || !needs_new_pivot(moments_of(row)))
            return row;
        row.pivot += moments_of(row).offset;
    }
}

template <class Real>
HWY_INLINE void normalise_row(const RowNorm<Real> &norm, Offset count, const Real *x, Real *y) {
    const NormSums sums = sum_row<false>(count, x, y, norm.scale);
    const NormMoments moments = moments_of(sums);
    const auto map =
        forward_map<Real>(sums.pivot, moments.offset, inverse_spread(moments, norm.epsilon), 0);
    for_each_vector<Real>(count, [&](auto d, Offset at) MARKOV_INLINED {
        hn::StoreU(hn::MulAdd(map_forward(splat_map(d, map), hn::LoadU(d, x + at)),
                              hn::LoadU(d, norm.scale + at), hn::LoadU(d, norm.shift + at)),
                   d, y + at);
    });
}

template <class Real>
HWY_INLINE void retrace_row(const RowNorm<Real> &norm, Offset count, const Real *x, Real *g) {
    const NormSums sums = sum_row<true>(count, x, g, norm.scale);
    const NormMoments moments = moments_of(sums);
    const double inverse = inverse_spread(moments, norm.epsilon);
    if (norm.scale_gradient) {
        const auto standard = forward_map<double>(sums.pivot, moments.offset, inverse, 0);
        for_each_vector<double>(count, [&](auto d, Offset at) MARKOV_INLINED {
            const auto own = load_wide(d, g + at);
            hn::StoreU(hn::MulAdd(own, map_forward(splat_map(d, standard), load_wide(d, x + at)),
                                  hn::LoadU(d, norm.scale_gradient + at)),
                       d, norm.scale_gradient + at);
            hn::StoreU(own + hn::LoadU(d, norm.shift_gradient + at), d, norm.shift_gradient + at);
        });
    }
    const auto map = backward_map<Real>(sums, moments.offset, inverse, 1);
    for_each_vector<Real>(count, [&](auto d, Offset at) MARKOV_INLINED {
        hn::StoreU(map_backward(splat_map(d, map), hn::LoadU(d, x + at),
                                hn::LoadU(d, g + at) * hn::LoadU(d, norm.scale + at)),
                   d, g + at);
    });
}

template <class Real>
void sum_patch(const Patch<Real> &patch, Runs runs, const double *pivots, double *sums,
               Offset pitch) {
    (patch.is_backward ? sum_runs<true, Real> : sum_runs<false, Real>)(patch, runs, pivots, sums,
                                                                       pitch);
}

template <class Real>
void map_patch(const Patch<Real> &patch, Runs runs, const NormMap<const Real *> &maps) {
    (patch.is_backward ? map_runs<true, Real> : map_runs<false, Real>)(patch, runs, maps);
}

template <class Real>
void normalise_rows(const Patch<Real> &patch, const RowNorm<Real> &given) {
    const RowNorm<Real> norm = given;
    for (Offset first = 0; first < patch.rows * patch.stride; first += patch.stride)
        if (patch.is_backward)
            retrace_row(norm, patch.columns, patch.input + first, patch.target + first);
        else
            normalise_row(norm, patch.columns, patch.input + first, patch.target + first);
}

} // namespace markov::cpu::HWY_NAMESPACE
