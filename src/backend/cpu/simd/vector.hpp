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

/// (exp(x) - 1) / x for |x| <= log(2) / 2, interpolated at Chebyshev nodes.
template <class Real>
inline constexpr Real exp_coefficients[] = {1.0000000107765001F,  0.5000000013463886F,
                                            0.1666650521114506F,  0.041666464944505696F,
                                            0.00836915395971191F, 0.0013933647862928863F};
template <>
inline constexpr double exp_coefficients<double>[] = {1.0,
                                                      0.5000000000000006,
                                                      0.1666666666666667,
                                                      0.041666666666573086,
                                                      0.008333333333326136,
                                                      0.0013888888932508548,
                                                      0.00019841269874815834,
                                                      2.4801504321690158e-05,
                                                      2.7557255406285044e-06,
                                                      2.7626367775723217e-07,
                                                      2.5105214474751413e-08};

/// exp, to two units of rounding, where the result is a normal number. Without the handling of
/// other ranges it takes half the time of Highway's, and it is the largest cost of a narrow step.
/// Several vectors go through each operation together, to hide its latency.
template <class Real, int Count>
HWY_INLINE void normal_exp(Vector<Real> (&values)[Count]) {
    constexpr bool is_double = sizeof(Real) == sizeof(double);
    constexpr int terms = sizeof(exp_coefficients<Real>) / sizeof(Real);
    // The high part has so few bits that its multiples are exact.
    constexpr Real ln2_high = is_double ? 0x1.62e42fep-1 : 0x1.62e4p-1;
    // Adding this rounds to an integer, which is then in the low bits.
    const auto shifter = splat(static_cast<Real>(3ULL << (fraction_bits<Real> - 1)));
    Vector<Real> shifted[Count];
    Vector<Real> series[Count];
    for (int n = 0; n < Count; ++n) {
        shifted[n] = hn::MulAdd(values[n], splat(static_cast<Real>(1 / ln2)), shifter);
        const auto doublings = shifted[n] - shifter;
        values[n] = hn::NegMulAdd(doublings, splat(static_cast<Real>(ln2 - ln2_high)),
                                  hn::NegMulAdd(doublings, splat(ln2_high), values[n]));
        series[n] = splat(exp_coefficients<Real>[terms - 1]);
    }
    if constexpr (Count > 1) {
#pragma GCC unroll 12
        for (int term = terms - 2; term >= 0; --term)
            for (int n = 0; n < Count; ++n)
                series[n] = hn::MulAdd(series[n], values[n], splat(exp_coefficients<Real>[term]));
    } else { // Alone, a vector takes the odd and the even terms side by side.
        const auto square = values[0] * values[0];
        Vector<Real> other = splat(exp_coefficients<Real>[terms - 2]);
#pragma GCC unroll 12
        for (int term = terms - 3; term >= 0; --term) {
            auto &sum = (terms - term) % 2 == 1 ? series[0] : other;
            sum = hn::MulAdd(sum, square, splat(exp_coefficients<Real>[term]));
        }
        series[0] = terms % 2 == 1 ? hn::MulAdd(other, values[0], series[0])
                                   : hn::MulAdd(series[0], values[0], other);
    }
    for (int n = 0; n < Count; ++n)
        values[n] = hn::BitCast(tag<Real>,
                                bits_of<Real>(hn::MulAdd(series[n], values[n], splat<Real>(1))) +
                                    hn::ShiftLeft<fraction_bits<Real>>(bits_of<Real>(shifted[n])));
}

/// Zero where the result would be too small to matter.
template <class Real>
HWY_INLINE Vector<Real> exp_or_zero(Vector<Real> exponent) {
    Vector<Real> value[] = {exponent};
    normal_exp<Real>(value);
    return hn::IfThenElseZero(exponent > splat(ScaledLimits<Real>::least_exponent), value[0]);
}

/// A term this far below another, in logarithms, cannot change their sum.
constexpr int negligible = -40;

template <class Real>
HWY_INLINE bool can_add_to_one(Vector<Real> exponent) {
    return !hn::AllFalse(tag<Real>, exponent > splat<Real>(negligible));
}

/// exp_or_zero, for where most vectors are all zeros.
template <class Real>
HWY_INLINE Vector<Real> sparse_exp(Vector<Real> exponent) {
    if (hn::AllFalse(tag<Real>, exponent > splat(ScaledLimits<Real>::least_exponent)))
        return splat<Real>(0);
    return exp_or_zero<Real>(exponent);
}

/// Highway's Log gives a finite number for zero.
template <class Real>
HWY_INLINE Vector<Real> log_of(Vector<Real> value) {
    return hn::IfThenElse(value > splat<Real>(0), hn::Log(tag<Real>, value),
                          splat(-unbounded<Real>));
}

/// The logarithms of numbers from 1 up, to an absolute 2e-16 or a unit of rounding, and with the
/// latency of several hidden as in normal_exp().
template <int Count>
HWY_INLINE void log_from_one(Vector<double> (&values)[Count]) {
    // (2 atanh(s) / s - 2) / s^2 in s^2, for the s below, interpolated at Chebyshev nodes.
    constexpr double coefficients[] = {
        0.666666666666667,   0.3999999999989945,  0.28571428626001427, 0.22222211130560726,
        0.18182889433757515, 0.15331711346672997, 0.14616576421644387};
    const auto one = splat(1.0);
    const auto base = splat(0x1p52);
    Vector<double> doublings[Count];
    Vector<double> squares[Count];
    Vector<double> series[Count];
    for (int n = 0; n < Count; ++n) {
        // Halving leaves a fraction between 1 / sqrt(2) and sqrt(2).
        const auto bits = bits_of<double>(values[n]);
        const auto halvings = hn::ShiftRight<52>(bits - bits_of<double>(splat(0.7071067811865476)));
        const auto fraction = hn::BitCast(tag<double>, bits - hn::ShiftLeft<52>(halvings));
        doublings[n] = hn::Or(hn::BitCast(tag<double>, halvings), base) - base;
        values[n] = (fraction - one) / (fraction + one);
        squares[n] = values[n] * values[n];
        series[n] = splat(coefficients[6]);
    }
#pragma GCC unroll 8
    for (int term = 5; term >= -1; --term)
        for (int n = 0; n < Count; ++n)
            series[n] = hn::MulAdd(series[n], squares[n], splat(term < 0 ? 2 : coefficients[term]));
    for (int n = 0; n < Count; ++n)
        values[n] =
            hn::MulAdd(values[n], series[n], doublings[n] * splat(static_cast<double>(ln2)));
}

/// Makes -inf safe to subtract from -inf.
template <class Real>
HWY_INLINE Vector<Real> finite(Vector<Real> logarithm) {
    constexpr Real lowest = hwy::LowestValue<Real>();
    return hn::Max(logarithm, splat(lowest));
}

} // namespace markov::cpu::HWY_NAMESPACE
