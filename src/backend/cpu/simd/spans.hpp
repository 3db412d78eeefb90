// Loops over unaligned arrays of any length. Their bodies take a Highway tag: that of a whole
// vector while one fits, and then that of a single element.
#pragma once

#include "backend/cpu/simd/vector.hpp"

/// A loop's body must be inlined, or its vectors would pass through memory.
#define MARKOV_INLINED __attribute__((always_inline))

namespace markov::cpu::HWY_NAMESPACE {

template <class Real>
constexpr hn::CappedTag<Real, 1> single;

/// Calls body(tag, at).
template <class Real, class Body>
HWY_INLINE void for_each_vector(Offset count, const Body &body) {
    Offset at = 0;
    for (; at + lanes<Real> <= count; at += lanes<Real>)
        body(tag<Real>, at);
    for (; at < count; ++at)
        body(single<Real>, at);
}

/// Loads as many floats or doubles as the tag has doubles.
template <class Tag, class Real>
HWY_INLINE auto load_narrow(Tag, const Real *address) {
    return hn::LoadU(hn::Rebind<Real, Tag>(), address);
}

template <class Tag, class Value>
HWY_INLINE auto widened(Tag wide, Value value) {
    if constexpr (sizeof(hn::TFromV<Value>) == sizeof(double))
        return value;
    else
        return hn::PromoteTo(wide, value);
}

template <class Tag, class Real>
HWY_INLINE auto load_wide(Tag wide, const Real *address) {
    return widened(wide, load_narrow(wide, address));
}

/// Takes Count sums in float64, to which add(tag, at, sums) adds its terms.
template <int Count, class Add>
HWY_INLINE void sum_along(Offset count, double (&totals)[Count], const Add &add) {
    Vector<double> even[Count];
    Vector<double> odd[Count];
    decltype(hn::Zero(single<double>)) rest[Count];
    for (int n = 0; n < Count; ++n) {
        even[n] = odd[n] = splat(0.0);
        rest[n] = hn::Zero(single<double>);
    }
    Offset at = 0;
    for (; at + 2 * lanes<double> <= count; at += 2 * lanes<double>) {
        add(tag<double>, at, even);
        add(tag<double>, at + lanes<double>, odd);
    }
    if (at + lanes<double> <= count) {
        add(tag<double>, at, even);
        at += lanes<double>;
    }
    for (; at < count; ++at)
        add(single<double>, at, rest);
    for (int n = 0; n < Count; ++n)
        totals[n] = sum_of<double>(even[n] + odd[n]) + hn::GetLane(rest[n]);
}

/// The sum of term(tag, at).
template <class Term>
HWY_INLINE double sum_along(Offset count, const Term &term) {
    double total[1];
    sum_along(count, total,
              [&](auto d, Offset at, auto &sums) MARKOV_INLINED { sums[0] += term(d, at); });
    return total[0];
}

} // namespace markov::cpu::HWY_NAMESPACE
