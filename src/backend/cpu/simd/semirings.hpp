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

    /// Exact zero for -inf, and never less than about `tiny` for anything else.
    template <int Count>
    static HWY_INLINE void from_logarithms(V (&values)[Count]) {
        V held[Count];
        for (int n = 0; n < Count; ++n)
            held[n] = hn::Max(values[n], splat(Limits::least_exponent));
        normal_exp<Real>(held);
        for (int n = 0; n < Count; ++n)
            values[n] = hn::IfThenElseZero(values[n] > splat(-unbounded<Real>), held[n]);
    }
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

    /// A step fails unless its total is above this. The floor is within any reach.
    static HWY_INLINE V least_total(Real) { return zero(); }

    /// Keeps fractions and exponents apart, so that up to 100 factors take one logarithm.
    class LongProduct {
    public:
        HWY_INLINE void multiply(V factor) {
            const V fraction = hn::Or(hn::AndNot(splat(unbounded<Real>), factor), splat<Real>(1));
            fractions_ *= fraction;
            // Set below the leading bit of 2^fraction_bits, the biased exponent reads as a number.
            const V base = splat(static_cast<Real>(1ULL << fraction_bits<Real>));
            const V exponent =
                hn::BitCast(tag<Real>, hn::ShiftRight<fraction_bits<Real>>(bits_of<Real>(factor)));
            exponents_ += hn::Or(exponent, base) - (base + splat(bias));
        }

        HWY_INLINE V logarithm() const {
            return hn::MulAdd(exponents_, splat(static_cast<Real>(ln2)),
                              hn::Log(tag<Real>, fractions_));
        }

    private:
        static constexpr Real bias = sizeof(Real) == sizeof(double) ? 1023 : 127;
        V fractions_ = splat<Real>(1);
        V exponents_ = splat<Real>(0);
    };
};

template <class R>
struct MaxPlus {
    using Real = R;
    using V = Vector<Real>;
    static constexpr Semiring kind = Semiring::max_plus;

    static HWY_INLINE V zero() { return splat(-unbounded<Real>); }
    static HWY_INLINE V plus(V a, V b) { return hn::Max(a, b); }
    static HWY_INLINE V times(V a, V b) { return a + b; }
    /// Where additions and maxima compete for the same units, a multiplier does the addition.
    static HWY_INLINE V times_plus(V a, V b, V sum) {
        return hn::Max(sum, HWY_NATIVE_FMA ? hn::MulAdd(a, splat<Real>(1), b) : a + b);
    }
    static HWY_INLINE V plus_across(V a) { return hn::MaxOfLanes(tag<Real>, a); }
    static HWY_INLINE V inverse(V a) { return hn::IfThenElseZero(a > zero(), hn::Neg(a)); }

    template <int Count>
    static HWY_INLINE void from_logarithms(V (&)[Count]) {}
    static HWY_INLINE V from_probability(V a) { return log_of<Real>(a); }
    static HWY_INLINE V to_probability(V a) { return sparse_exp<Real>(a); }

    static HWY_INLINE V observe(V predicted, V density) { return predicted + density; }
    static HWY_INLINE V release(V held) { return held; }
    static HWY_INLINE V least_total(Real reach) { return splat(-reach); }

    class LongProduct {
    public:
        HWY_INLINE void multiply(V factor) { sum_ += factor; }
        HWY_INLINE V logarithm() const { return sum_; }

    private:
        V sum_ = splat<Real>(0);
    };
};

/// Sums take two passes: max-plus finds the largest term, and then the terms are added over it.
template <class R>
struct Logarithmic : MaxPlus<R> {
    static constexpr Semiring kind = Semiring::logarithmic;
};

} // namespace markov::cpu::HWY_NAMESPACE
