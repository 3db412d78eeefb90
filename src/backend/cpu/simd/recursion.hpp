// The forward and backward recursions, for any semiring S and any Shape of product.hpp.
#pragma once

#include "backend/cpu/simd/product.hpp"

namespace markov::cpu::HWY_NAMESPACE {

template <class S, class Real = typename S::Real>
void relate(const Tiles &tiles, Real *values, Real *peaks) {
    const Offset end = tiles.states * width<Real>;
    for (Offset tile = 0; tile < tiles.count; ++tile)
        for (Offset half = 0; half < width<Real>; half += lanes<Real>) {
            Real *column = values + tile * tiles.stride + half;
            auto peak = load(column);
            for (Offset at = width<Real>; at < end; at += width<Real>)
                peak = hn::Max(peak, load(column + at));
            peak = finite<Real>(peak);
            store(peak, peaks + tile * width<Real> + half);
            for (Offset at = 0; at < end; at += width<Real>)
                store(S::from_logarithm(load(column + at) - peak), column + at);
        }
}

template <class S, class Real = typename S::Real>
void score(int count, const Real *totals, const Real *peaks, Real reach, Real *scores) {
    for (Offset half = 0; half < width<Real>; half += lanes<Real>) {
        typename S::LongProduct product;
        auto peak_sum = splat<Real>(0);
        auto is_sound = hn::FirstN(tag<Real>, lanes<Real>);
        for (Offset at = half; at < count * width<Real>; at += width<Real>) {
            const auto total = load(totals + at);
            const auto peak = load(peaks + at);
            product.multiply(total);
            peak_sum += peak;
            is_sound = hn::And(
                is_sound, hn::And(total > S::least_total(reach), hn::Abs(peak) <= splat(reach)));
        }
        store(hn::IfThenElse(is_sound, product.logarithm() + peak_sum, splat(-unbounded<Real>)),
              scores + half);
    }
}

/// Finishes a sum over rows, so that every element holds its lane's.
template <class S, class Shape, class V>
HWY_INLINE V per_lane(V sum) {
    if constexpr (Shape::across == Across::states)
        return S::plus_across(sum);
    else
        return sum;
}

/// Returns c. Like the other parts of a step, it covers one vector of each row of a frame.
template <class S, class Shape, class Real>
HWY_INLINE Vector<Real> weigh(const Real *predicted, const Real *densities, Real *weighted,
                              Offset end) {
    constexpr Offset row = Shape::vectors * lanes<Real>;
    auto total = S::zero();
    for (Offset at = 0; at < end; at += row) {
        const auto value = S::observe(load(predicted + at), load(densities + at));
        store(value, weighted + at);
        total = at == 0 ? value : S::plus(total, value);
    }
    total = per_lane<S, Shape>(total);
    if constexpr (S::kind == Semiring::logarithmic) {
        auto shares = splat<Real>(0);
        for (Offset at = 0; at < end; at += row)
            shares += exp_or_zero<Real>(load(weighted + at) - finite<Real>(total));
        total += log_of<Real>(per_lane<Scaled<Real>, Shape>(shares));
    }
    return total;
}

/// Divides the product by c. Returns c, or zero where a guard of ScaledLimits trips.
template <class S, class Shape, class Real>
HWY_INLINE Vector<Real> normalise(Real *predicted, Vector<Real> total, Vector<Real> inverse,
                                  Offset end) {
    constexpr Offset row = Shape::vectors * lanes<Real>;
    if constexpr (S::kind != Semiring::scaled) {
        for (Offset at = 0; at < end; at += row)
            store(S::times(load(predicted + at), inverse), predicted + at);
        return total;
    } else {
        using Limits = ScaledLimits<Real>;
        const auto factor = inverse * splat(1 / Limits::gain);
        const auto least = total * splat(Limits::floor * Limits::gain);
        auto too_small = hn::IfThenElseZero(total < splat(Limits::floor), splat<Real>(1));
        for (Offset at = 0; at < end; at += row) {
            const auto product = load(predicted + at);
            too_small = hn::Max(too_small, hn::IfThenElseZero(product < least, product));
            store(product * factor, predicted + at);
        }
        return hn::IfThenZeroElse(per_lane<Scaled<Real>, Shape>(too_small) > S::zero(), total);
    }
}

template <class S, class Shape, class Real = typename S::Real>
void forward(const ForwardBlock<Real> &arguments) {
    const ForwardBlock<Real> block = arguments; // Stores cannot alias a local.
    constexpr Offset row = Shape::vectors * lanes<Real>;
    const Offset end = Shape::rows(block.matrix) * row;
    for (Offset step = 0; step < block.steps; ++step) {
        const Offset frame = step * block.matrix.layout.frame;
        if (block.predicted_history != nullptr)
            for (Offset at = 0; at < end; at += lanes<Real>)
                store(load(block.predicted + at), block.predicted_history + frame + at);
        Vector<Real> totals[Shape::vectors];
        for (Offset v = 0, half = 0; v < Shape::vectors; ++v, half += lanes<Real>)
            totals[v] = weigh<S, Shape>(block.predicted + half, block.densities + frame + half,
                                        block.weighted + half, end);
        Shape::template multiply<S>(block.matrix, block.weighted, block.predicted);
        for (Offset v = 0, half = 0; v < Shape::vectors; ++v, half += lanes<Real>) {
            const auto inverse = S::inverse(totals[v]);
            const auto total = normalise<S, Shape>(block.predicted + half, totals[v], inverse, end);
            if constexpr (Shape::across == Across::lanes)
                store(total, block.totals + step * row + half);
            else
                block.totals[step] = hn::GetLane(total);
            if (block.filtered_history != nullptr)
                for (Offset at = 0; at < end; at += row)
                    store(S::times(S::release(load(block.weighted + half + at)), inverse),
                          block.filtered_history + frame + half + at);
        }
    }
}

template <class S, class Shape, class Real = typename S::Real>
void backward(const BackwardBlock<Real> &arguments) {
    const BackwardBlock<Real> block = arguments;
    constexpr Offset row = Shape::vectors * lanes<Real>;
    const Offset end = Shape::rows(block.matrix) * row;
    for (Offset step = block.steps - 1; step >= 0; --step) {
        Shape::template multiply<S>(block.matrix, block.ratio, block.weighted);
        for (Offset half = 0; half < row; half += lanes<Real>) {
            const Offset frame = step * block.matrix.layout.frame + half;
            Real *weighted = block.weighted + half;
            Real *ratio = block.ratio + half;
            auto total = splat<Real>(0);
            for (Offset at = 0; at < end; at += row) {
                const auto gamma =
                    S::times(load(block.filtered_history + frame + at), load(weighted + at));
                const auto probability = S::to_probability(gamma);
                total += probability;
                store(S::times(gamma, S::inverse(load(block.predicted_history + frame + at))),
                      weighted + at);
                store(probability, block.posteriors + frame + at);
            }
            // The total is 1 but for rounding, which this keeps from building up.
            const auto inverse = Scaled<Real>::inverse(per_lane<Scaled<Real>, Shape>(total));
            const auto factor = S::from_probability(inverse);
            for (Offset at = 0; at < end; at += row) {
                store(load(block.posteriors + frame + at) * inverse, block.posteriors + frame + at);
                store(load(ratio + at), block.ratios + frame + at);
                store(S::times(load(weighted + at), factor), ratio + at);
            }
        }
    }
}

} // namespace markov::cpu::HWY_NAMESPACE
