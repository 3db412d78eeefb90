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
            if constexpr (S::kind == Semiring::logarithmic) { // See weigh_logarithms().
                store(splat<Real>(0), peaks + tile * width<Real> + half);
                continue;
            }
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

/// Subtracts their largest from some logarithms, and returns it. Like the other parts of a step, it
/// covers one vector of each row of a frame.
template <class Shape, class Real>
HWY_INLINE Vector<Real> subtract_largest(Real *values, Offset end) {
    constexpr Offset row = Shape::vectors * lanes<Real>;
    auto largest = MaxPlus<Real>::zero();
    for (Offset at = 0; at < end; at += row)
        largest = hn::Max(largest, load(values + at));
    largest = per_lane<MaxPlus<Real>, Shape>(largest);
    for (Offset at = 0; at < end; at += row)
        store(load(values + at) - finite<Real>(largest), values + at);
    return largest;
}

/// A step's c, as a total that the weighted vector is yet to be divided by, and an offset that it
/// already has been.
template <class Real>
struct Weighing {
    Vector<Real> total;
    Vector<Real> offset;
};

/// The densest state may be out of reach, and the others' densities so far below it that adding
/// them would round the predicted values away. They are taken over that of the state that wins the
/// step.
template <class Shape, class Real>
HWY_INLINE Weighing<Real> weigh_logarithms(const Real *predicted, const Real *densities,
                                           Real *weighted, Offset end) {
    using S = MaxPlus<Real>;
    constexpr Offset row = Shape::vectors * lanes<Real>;
    auto best = S::zero();
    auto pivot = S::zero();
    for (Offset at = 0; at < end; at += row) {
        const auto joint = load(predicted + at) + load(densities + at);
        pivot = hn::IfThenElse(joint > best, load(densities + at), pivot);
        best = hn::Max(best, joint);
    }
    pivot = finite<Real>(
        per_lane<S, Shape>(hn::IfThenElse(best == per_lane<S, Shape>(best), pivot, S::zero())));
    for (Offset at = 0; at < end; at += row) {
        const auto prior = load(predicted + at);
        store(hn::IfThenElse(prior > S::zero(), prior + (load(densities + at) - pivot), prior),
              weighted + at);
    }
    const auto offset = pivot + subtract_largest<Shape>(weighted, end);
    auto shares = splat<Real>(0);
    for (Offset at = 0; at < end; at += row)
        shares += exp_or_zero<Real>(load(weighted + at));
    return {log_of<Real>(per_lane<Scaled<Real>, Shape>(shares)), offset};
}

template <class S, class Shape, class Real>
HWY_INLINE Weighing<Real> weigh(const Real *predicted, const Real *densities, Real *weighted,
                                Offset end) {
    if constexpr (S::kind == Semiring::logarithmic)
        return weigh_logarithms<Shape>(predicted, densities, weighted, end);
    constexpr Offset row = Shape::vectors * lanes<Real>;
    auto total = S::zero();
    for (Offset at = 0; at < end; at += row) {
        const auto value = S::observe(load(predicted + at), load(densities + at));
        store(value, weighted + at);
        total = at == 0 ? value : S::plus(total, value);
    }
    return {per_lane<S, Shape>(total), splat<Real>(0)};
}

/// Divides the product by the total. Returns c, or zero where a guard of ScaledLimits trips.
template <class S, class Shape, class Real>
HWY_INLINE Vector<Real> normalise(Real *predicted, Weighing<Real> weighing, Vector<Real> inverse,
                                  Offset end) {
    const auto total = weighing.total;
    constexpr Offset row = Shape::vectors * lanes<Real>;
    if constexpr (S::kind != Semiring::scaled) {
        for (Offset at = 0; at < end; at += row)
            store(S::times(load(predicted + at), inverse), predicted + at);
        return total + weighing.offset;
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
        Weighing<Real> weighings[Shape::vectors];
        for (Offset v = 0, half = 0; v < Shape::vectors; ++v, half += lanes<Real>)
            weighings[v] = weigh<S, Shape>(block.predicted + half, block.densities + frame + half,
                                           block.weighted + half, end);
        Shape::template multiply<S>(block.matrix, block.weighted, block.predicted);
        for (Offset v = 0, half = 0; v < Shape::vectors; ++v, half += lanes<Real>) {
            const auto inverse = S::inverse(weighings[v].total);
            const auto total =
                normalise<S, Shape>(block.predicted + half, weighings[v], inverse, end);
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
            for (Offset at = 0; at < end; at += row)
                store(S::times(load(block.filtered_history + frame + at), load(weighted + at)),
                      weighted + at);
            if constexpr (S::kind == Semiring::logarithmic) // Huge logarithms round by more than 1.
                subtract_largest<Shape>(weighted, end);
            auto total = splat<Real>(0);
            for (Offset at = 0; at < end; at += row) {
                const auto gamma = load(weighted + at);
                const auto probability = S::to_probability(gamma);
                total += probability;
                store(S::times(gamma, S::inverse(load(block.predicted_history + frame + at))),
                      weighted + at);
                store(probability, block.posteriors + frame + at);
            }
            // This keeps rounding from building up, and makes a distribution of a guess.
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
