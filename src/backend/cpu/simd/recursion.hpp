// The forward and backward recursions, for any semiring S and any Shape of product.hpp.
#pragma once

#include "backend/cpu/simd/product.hpp"

namespace markov::cpu::HWY_NAMESPACE {

/// Takes Rows rows of a tile, less the peaks of its two halves, into the semiring.
template <class S, int Rows, class Real>
HWY_INLINE void relate_rows(Real *rows, const Vector<Real> *peaks) {
    Vector<Real> values[2 * Rows];
    for (int n = 0; n < 2 * Rows; ++n)
        values[n] = load(rows + n * lanes<Real>) - peaks[n % 2];
    S::from_logarithms(values);
    for (int n = 0; n < 2 * Rows; ++n)
        store(values[n], rows + n * lanes<Real>);
}

template <class S, class Real = typename S::Real>
void relate(const Tiles &arguments, Real *values, Real *peaks) {
    const Tiles tiles = arguments;
    const Offset end = tiles.states * width<Real>;
    if constexpr (S::kind == Semiring::logarithmic) { // See weigh_logarithms().
        for (Offset at = 0; at < tiles.count * width<Real>; at += lanes<Real>)
            store(splat<Real>(0), peaks + at);
        return;
    }
    for (Offset tile = 0; tile < tiles.count; ++tile) {
        const Real *rows = values + tile * tiles.stride;
        Vector<Real> peak[] = {finite<Real>(load(rows)), finite<Real>(load(rows + lanes<Real>))};
        for (Offset at = width<Real>; at < end; at += width<Real>)
            for (int v = 0; v < 2; ++v)
                peak[v] = hn::Max(peak[v], load(rows + at + v * lanes<Real>));
        for (int v = 0; v < 2; ++v)
            store(peak[v], peaks + tile * width<Real> + v * lanes<Real>);
    }
    for (Offset tile = 0; tile < tiles.count; ++tile) {
        Real *rows = values + tile * tiles.stride;
        const Vector<Real> peak[] = {load(peaks + tile * width<Real>),
                                     load(peaks + tile * width<Real> + lanes<Real>)};
        Offset at = 0;
        for (; at + width<Real> < end; at += 2 * width<Real>)
            relate_rows<S, 2>(rows + at, peak);
        if (at < end)
            relate_rows<S, 1>(rows + at, peak);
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

/// Subtracts their largest from some logarithms, given that of each element over the rows, and
/// returns it. Like the other parts of a step, it covers one vector of each row of a frame.
template <class Shape, class Real>
HWY_INLINE Vector<Real> subtract_largest(Real *values, Offset end, Vector<Real> largest) {
    constexpr Offset row = Shape::vectors * lanes<Real>;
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
/// step. The total is left at one unless it `normalises`: see ForwardBlock::filters.
template <class Shape, class Real>
HWY_INLINE Weighing<Real> weigh_logarithms(const Real *predicted, const Real *densities,
                                           Real *weighted, Offset end, bool normalises) {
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
    auto largest = S::zero();
    for (Offset at = 0; at < end; at += row) {
        const auto prior = load(predicted + at);
        const auto joint =
            hn::IfThenElse(prior > S::zero(), prior + (load(densities + at) - pivot), prior);
        store(joint, weighted + at);
        largest = hn::Max(largest, joint);
    }
    const auto offset = pivot + subtract_largest<Shape>(weighted, end, largest);
    if (!normalises)
        return {splat<Real>(0), offset};
    auto shares = splat<Real>(0);
    for (Offset at = 0; at < end; at += row)
        if (can_add_to_one<Real>(load(weighted + at)))
            shares += exp_or_zero<Real>(load(weighted + at));
    return {log_of<Real>(per_lane<Scaled<Real>, Shape>(shares)), offset};
}

/// Without Guards, the scaled semiring holds nothing above zero: see MatrixView::is_positive.
template <class S, class Shape, bool Guards, class Real>
HWY_INLINE void weigh(const Real *predicted, const Real *densities, Real *weighted, Offset end,
                      bool normalises, Weighing<Real> *weighings) {
    if constexpr (S::kind == Semiring::logarithmic) {
        for (Offset v = 0, half = 0; v < Shape::together; ++v, half += lanes<Real>)
            weighings[v] = weigh_logarithms<Shape>(predicted + half, densities + half,
                                                   weighted + half, end, normalises);
        return;
    }
    const auto weigh_at = [&](Offset at) HWY_ATTR {
        const auto value = Guards ? S::observe(load(predicted + at), load(densities + at))
                                  : S::times(load(predicted + at), load(densities + at));
        store(value, weighted + at);
        return value;
    };
    constexpr Offset row = Shape::vectors * lanes<Real>;
    Vector<Real> totals[Shape::together];
    for (int v = 0; v < Shape::together; ++v)
        totals[v] = weigh_at(v * lanes<Real>);
    for (Offset at = row; at < end; at += row)
        for (int v = 0; v < Shape::together; ++v)
            totals[v] = S::plus(totals[v], weigh_at(at + v * lanes<Real>));
    for (int v = 0; v < Shape::together; ++v)
        if constexpr (S::kind == Semiring::max_plus)
            weighings[v] = {splat<Real>(0),
                            subtract_largest<Shape>(weighted + v * lanes<Real>, end, totals[v])};
        else
            weighings[v] = {per_lane<S, Shape>(totals[v]), splat<Real>(0)};
}

/// Divides the product by the total. Returns c, or zero where a guard of ScaledLimits trips.
template <class S, class Shape, bool Guards, class Real>
HWY_INLINE Vector<Real> normalise(Real *predicted, Weighing<Real> weighing, Vector<Real> inverse,
                                  Offset end) {
    const auto total = weighing.total;
    constexpr Offset row = Shape::vectors * lanes<Real>;
    if constexpr (S::kind != Semiring::scaled) {
#pragma GCC unroll 4
        for (Offset at = 0; at < end; at += row)
            store(S::times(load(predicted + at), inverse), predicted + at);
        return total + weighing.offset;
    } else {
        using Limits = ScaledLimits<Real>;
        const auto factor = inverse * splat(1 / Limits::gain);
        const auto least = total * splat(Limits::floor * Limits::gain);
        auto too_small = splat<Real>(0);
#pragma GCC unroll 4
        for (Offset at = 0; at < end; at += row) {
            const auto product = load(predicted + at);
            too_small = hn::Max(too_small, hn::IfThenElseZero(product < least, product));
            store(product * factor, predicted + at);
        }
        const auto sound = hn::IfThenZeroElse(total < splat(Limits::floor), total);
        if constexpr (Guards)
            return hn::IfThenZeroElse(per_lane<Scaled<Real>, Shape>(too_small) > S::zero(), sound);
        return sound;
    }
}

/// One step for Shape::together vectors of each row, which begin `first` elements in.
template <class S, class Shape, bool Guards, class Real>
HWY_INLINE void forward_step(const ForwardBlock<Real> &block, Offset step, Offset first,
                             Real *predicted, Real *weighted) {
    constexpr Offset row = Shape::vectors * lanes<Real>;
    const Offset end = Shape::rows(block.matrix) * row;
    const Offset frame = step * block.matrix.layout.frame;
    if (block.predicted_history != nullptr)
#pragma GCC unroll 4
        for (Offset at = first; at < end; at += row)
            for (Offset half = 0; half < Shape::together * lanes<Real>; half += lanes<Real>)
                store(load(predicted + at + half), block.predicted_history + frame + at + half);
    Weighing<Real> weighings[Shape::together];
    const bool normalises =
        S::kind == Semiring::scaled ||
        (S::kind == Semiring::logarithmic && (block.filters || step + 1 == block.steps));
    weigh<S, Shape, Guards>(predicted + first, block.densities + frame + first, weighted + first,
                            end, normalises, weighings);
    Shape::template multiply<S>(block.matrix, weighted + first, predicted + first);
#pragma GCC unroll 2
    for (Offset v = 0; v < Shape::together; ++v) {
        const Offset half = first + v * lanes<Real>;
        const auto inverse = S::inverse(weighings[v].total);
        const auto total =
            normalises ? normalise<S, Shape, Guards>(predicted + half, weighings[v], inverse, end)
                       : weighings[v].offset;
        if constexpr (Shape::across == Across::lanes)
            store(total, block.totals + step * row + half);
        else
            block.totals[step] = hn::GetLane(total);
        if (block.filtered_history != nullptr)
#pragma GCC unroll 4
            for (Offset at = 0; at < end; at += row) {
                const auto value = load(weighted + half + at);
                store(normalises ? S::times(S::release(value), inverse) : value,
                      block.filtered_history + frame + half + at);
            }
    }
}

template <class S, class Shape, bool Guards, class Real = typename S::Real>
void forward_steps(const ForwardBlock<Real> &arguments) {
    const ForwardBlock<Real> block = arguments; // Stores cannot alias a local.
    typename Shape::template Frame<Real> carried(block.predicted);
    typename Shape::template Frame<Real> scratch(block.weighted);
    for (Offset step = 0; step < block.steps; ++step)
#pragma GCC unroll 2
        for (Offset v = 0; v < Shape::vectors; v += Shape::together)
            forward_step<S, Shape, Guards>(block, step, v * lanes<Real>, carried.values,
                                           scratch.values);
    carried.save(block.predicted);
}

template <class S, class Shape, class Real = typename S::Real>
void forward(const ForwardBlock<Real> &block) {
    if constexpr (S::kind == Semiring::scaled)
        if (!block.matrix.is_positive)
            return forward_steps<S, Shape, true>(block);
    forward_steps<S, Shape, false>(block);
}

template <class S, class Shape, class Real = typename S::Real>
void backward(const BackwardBlock<Real> &arguments) {
    const BackwardBlock<Real> block = arguments;
    constexpr Offset row = Shape::vectors * lanes<Real>;
    const Offset end = Shape::rows(block.matrix) * row;
    typename Shape::template Frame<Real> carried(block.ratio);
    typename Shape::template Frame<Real> scratch(block.weighted);
    for (Offset step = block.steps - 1; step >= 0; --step) {
#pragma GCC unroll 2
        for (Offset half = 0; half < row; half += lanes<Real>) {
            if (half == 0 || Shape::together == 1)
                Shape::template multiply<S>(block.matrix, carried.values + half,
                                            scratch.values + half);
            const Offset frame = step * block.matrix.layout.frame + half;
            Real *weighted = scratch.values + half;
            Real *ratio = carried.values + half;
            auto largest = S::zero();
            for (Offset at = 0; at < end; at += row) {
                const auto gamma =
                    S::times(load(block.filtered_history + frame + at), load(weighted + at));
                store(gamma, weighted + at);
                largest = hn::Max(largest, gamma);
            }
            if constexpr (S::kind == Semiring::logarithmic) // Huge logarithms round by more than 1.
                subtract_largest<Shape>(weighted, end, largest);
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
    carried.save(block.ratio);
}

} // namespace markov::cpu::HWY_NAMESPACE
