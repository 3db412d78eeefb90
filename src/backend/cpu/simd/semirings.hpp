// The three semirings on SIMD vectors. `plus` and `times` are associative, `times` distributes over
// `plus`, and `zero` stands for the impossible.
#pragma once

#include "backend/cpu/simd/vector.hpp"

namespace markov::cpu::HWY_NAMESPACE {

template <class R>
struct Scaled {
    using Real = R;
    using V = Vector<Real>;
    using Limits = ScaledLimits<Real>;
    static constexpr Semiring kind = Semiring::scaled;

    static HWY_INLINE V zero() { return splat<Real>(0); }
    static HWY_INLINE V plus(V a, V b) { return a + b; }
    static HWY_INLINE V times(V a, V b) { return a * b; }
    static HWY_INLINE V times_plus(V a, V b, V sum) { return hn::MulAdd(a, b, sum); }
    static HWY_INLINE V plus_across(V a) { return hn::SumOfLanes(tag<Real>, a); }
    static HWY_INLINE V inverse(V a) { return splat<Real>(1) / hn::Max(a, splat(Limits::floor)); }

    static HWY_INLINE V from_logarithm(V a) { return exp_from(a, Limits::least_exponent); }
    static HWY_INLINE V to_logarithm(V a) { return log_of<Real>(a); }
    static HWY_INLINE V from_probability(V a) { return a; }
    static HWY_INLINE V to_probability(V a) { return a; }

    /// Their product, held above zero if both are.
    static HWY_INLINE V observe(V predicted, V density) {
        return hn::Max(predicted * density,
                       hn::Min(hn::Min(predicted, density), splat(Limits::tiny)));
    }
    /// A value that was only held above zero leaves the recursion as zero.
    static HWY_INLINE V release(V held) {
        return hn::IfThenElseZero(held > splat(Limits::tiny), held);
    }
};

template <class R>
struct MaxPlus {
    using Real = R;
    using V = Vector<Real>;
    static constexpr Semiring kind = Semiring::max_plus;

    static HWY_INLINE V zero() { return splat(-unbounded<Real>); }
    static HWY_INLINE V plus(V a, V b) { return hn::Max(a, b); }
    static HWY_INLINE V times(V a, V b) { return a + b; }
    static HWY_INLINE V times_plus(V a, V b, V sum) { return hn::Max(sum, a + b); }
    static HWY_INLINE V plus_across(V a) { return hn::MaxOfLanes(tag<Real>, a); }
    static HWY_INLINE V inverse(V a) { return hn::IfThenElseZero(a > zero(), hn::Neg(a)); }

    static HWY_INLINE V from_logarithm(V a) { return a; }
    static HWY_INLINE V to_logarithm(V a) { return a; }
    static HWY_INLINE V from_probability(V a) { return log_of<Real>(a); }
    static HWY_INLINE V to_probability(V a) { return exp_or_zero<Real>(a); }

    static HWY_INLINE V observe(V predicted, V density) { return predicted + density; }
    static HWY_INLINE V release(V held) { return held; }
};

/// Sums take two passes: max-plus finds the largest term, and then the terms are added over it.
template <class R>
struct Logarithmic : MaxPlus<R> {
    static constexpr Semiring kind = Semiring::logarithmic;
};

} // namespace markov::cpu::HWY_NAMESPACE
