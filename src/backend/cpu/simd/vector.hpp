// Highway vectors of the instruction set being compiled.
#pragma once

#include "backend/cpu/kernels.hpp"

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

// Each instruction set has its own namespace, so that the linker cannot merge their code.
namespace markov::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Offset = std::int64_t;

template <class Real>
using Vector = hn::Vec<hn::ScalableTag<Real>>;

template <class Real>
constexpr hn::ScalableTag<Real> tag;

/// The elements in a vector, and in a row of a tile.
template <class Real>
constexpr Offset lanes = hn::MaxLanes(tag<Real>);
template <class Real>
constexpr Offset width = 2 * lanes<Real>;

template <class Real>
constexpr Real unbounded = static_cast<Real>(__builtin_inf());

template <class Real>
constexpr int fraction_bits = sizeof(Real) == sizeof(double) ? 52 : 23;

constexpr long double ln2 = 0.693147180559945309417232121458176568L;

template <class Real>
HWY_INLINE Vector<Real> splat(Real value) {
    return hn::Set(tag<Real>, value);
}

template <class Real>
HWY_INLINE Vector<Real> load(const Real *address) {
    return hn::Load(tag<Real>, address);
}

template <class Real>
HWY_INLINE void store(Vector<Real> value, Real *address) {
    hn::Store(value, tag<Real>, address);
}

template <class Real>
HWY_INLINE auto bits_of(Vector<Real> value) {
    return hn::BitCast(hn::RebindToUnsigned<hn::ScalableTag<Real>>(), value);
}

template <class Real>
HWY_INLINE double sum_of(Vector<Real> value) {
    return hn::GetLane(hn::SumOfLanes(tag<Real>, value));
}

/// The terms First to First + Count - 1 of exp's series, over the first one's power, given the
/// powers x, x^2, x^4, ... Halving the sum (Estrin's scheme) keeps its chain of dependencies short.
template <int First, int Count, class Real>
HWY_INLINE Vector<Real> exp_terms(const Vector<Real> *powers) {
    if constexpr (Count == 1) {
        Real factorial = 1;
        for (int n = 2; n <= First; ++n)
            factorial *= static_cast<Real>(n);
        return splat(1 / factorial);
    } else {
        constexpr int level = Count > 8 ? 3 : Count > 4 ? 2 : Count > 2 ? 1 : 0;
        constexpr int low = 1 << level;
        return hn::MulAdd(exp_terms<First + low, Count - low, Real>(powers), powers[level],
                          exp_terms<First, low, Real>(powers));
    }
}

/// exp, to two units of rounding, where the result is a normal number. Without the handling of
/// other ranges it takes half the time of Highway's, and it is the largest cost of a narrow step.
template <class Real>
HWY_INLINE Vector<Real> normal_exp(Vector<Real> exponent) {
    constexpr bool is_double = sizeof(Real) == sizeof(double);
    // The high part has so few bits that its multiples are exact.
    constexpr Real ln2_high = is_double ? 0x1.62e42fep-1 : 0x1.62e4p-1;
    // Adding this rounds to an integer, which is then in the low bits.
    const auto shifter = splat(static_cast<Real>(3ULL << (fraction_bits<Real> - 1)));
    const auto shifted = hn::MulAdd(exponent, splat(static_cast<Real>(1 / ln2)), shifter);
    const auto doublings = shifted - shifter;
    Vector<Real> powers[4];
    powers[0] = hn::NegMulAdd(doublings, splat(static_cast<Real>(ln2 - ln2_high)),
                              hn::NegMulAdd(doublings, splat(ln2_high), exponent));
    for (int level = 1; level < 4; ++level)
        powers[level] = powers[level - 1] * powers[level - 1];
    const auto series =
        hn::MulAdd(exp_terms < 1, is_double ? 12 : 7, Real > (powers), powers[0], splat<Real>(1));
    return hn::BitCast(tag<Real>, bits_of<Real>(series) +
                                      hn::ShiftLeft<fraction_bits<Real>>(bits_of<Real>(shifted)));
}

/// Exact zero for -inf, and never less than exp(`least`) for anything else.
template <class Real>
HWY_INLINE Vector<Real> exp_from(Vector<Real> exponent, Real least) {
    return hn::IfThenElseZero(exponent > splat(-unbounded<Real>),
                              normal_exp<Real>(hn::Max(exponent, splat(least))));
}

/// Zero where the result would be too small to matter.
template <class Real>
HWY_INLINE Vector<Real> exp_or_zero(Vector<Real> exponent) {
    return hn::IfThenElseZero(exponent > splat(ScaledLimits<Real>::least_exponent),
                              normal_exp<Real>(exponent));
}

/// Highway's Log gives a finite number for zero.
template <class Real>
HWY_INLINE Vector<Real> log_of(Vector<Real> value) {
    return hn::IfThenElse(value > splat<Real>(0), hn::Log(tag<Real>, value),
                          splat(-unbounded<Real>));
}

/// Makes -inf safe to subtract from -inf.
template <class Real>
HWY_INLINE Vector<Real> finite(Vector<Real> logarithm) {
    constexpr Real lowest = hwy::LowestValue<Real>();
    return hn::Max(logarithm, splat(lowest));
}

} // namespace markov::cpu::HWY_NAMESPACE
