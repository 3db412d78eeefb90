#pragma once

#include "base/numbers.hpp"

#include <algorithm>

namespace markov {

/// A non-negative number with float64's digits that rescales itself, and so neither overflows nor
/// underflows. Its value is fraction * radix^exponent.
class WideNumber {
public:
    WideNumber() = default;
    explicit WideNumber(double value) : WideNumber(value, 0) {}

    explicit operator double() const {
        return std::ldexp(fraction_,
                          radix_bits * static_cast<int>(std::clamp<Index>(exponent_, -8, 8)));
    }
    explicit operator bool() const { return fraction_ != 0; }

    friend WideNumber operator*(WideNumber a, WideNumber b) {
        return {a.fraction_ * b.fraction_, a.exponent_ + b.exponent_};
    }

    friend WideNumber operator*(double a, WideNumber b) { return WideNumber(a) * b; }

    friend WideNumber operator/(WideNumber a, double b) { return a / WideNumber(b); }

    friend WideNumber operator/(WideNumber a, WideNumber b) {
        return {a.fraction_ / b.fraction_, a.exponent_ - b.exponent_};
    }

    WideNumber &operator+=(WideNumber other) {
        if (!other)
            return *this;
        if (!*this || other.exponent_ > exponent_)
            std::swap(*this, other);
        const Index gap = exponent_ - other.exponent_;
        const double share = gap == 0 ? 1 : gap == 1 ? 1 / radix : 0;
        return *this = WideNumber(fraction_ + other.fraction_ * share, exponent_);
    }

private:
    static constexpr int radix_bits = 256;
    static constexpr double radix = 0x1p256;

    /// Keeps the fraction zero, or from 1 up to the radix.
    WideNumber(double fraction, Index exponent) : fraction_(fraction), exponent_(exponent) {
        for (; fraction_ >= radix && fraction_ < infinity; ++exponent_)
            fraction_ /= radix;
        for (; fraction_ < 1 && fraction_ > 0; --exponent_)
            fraction_ *= radix;
    }

    double fraction_ = 0;
    Index exponent_ = 0;
};

} // namespace markov
