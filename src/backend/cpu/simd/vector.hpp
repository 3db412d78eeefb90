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
HWY_INLINE double sum_of(Vector<Real> value) {
    return hn::GetLane(hn::SumOfLanes(tag<Real>, value));
}

/// Exact zero for -inf, and never less than exp(`least`) for anything else.
template <class Real>
HWY_INLINE Vector<Real> exp_from(Vector<Real> exponent, Real least) {
    return hn::IfThenElseZero(exponent > splat(-unbounded<Real>),
                              hn::Exp(tag<Real>, hn::Max(exponent, splat(least))));
}

/// Zero where the result would be too small to matter.
template <class Real>
HWY_INLINE Vector<Real> exp_or_zero(Vector<Real> exponent) {
    const auto least = splat(ScaledLimits<Real>::least_exponent);
    return hn::IfThenElseZero(exponent > least, hn::Exp(tag<Real>, hn::Max(exponent, least)));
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
