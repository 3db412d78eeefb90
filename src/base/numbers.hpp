// Index type, constants and small arithmetic helpers.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace markov {

using Index = std::int64_t;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

constexpr Index divide_up(Index value, Index divisor) {
    return (value + divisor - 1) / divisor;
}

constexpr Index round_up(Index value, Index multiple) {
    return divide_up(value, multiple) * multiple;
}

/// The entries in the lower triangle of a square matrix, diagonal included.
constexpr Index triangle(Index side) {
    return side * (side + 1) / 2;
}

/// A sum whose error does not grow with the number of terms (Neumaier's method).
class CompensatedSum {
public:
    void add(double term) {
        const double next = sum_ + term;
        lost_ += std::abs(sum_) >= std::abs(term) ? (sum_ - next) + term : (term - next) + sum_;
        sum_ = next;
    }

    double value() const { return std::isfinite(sum_) ? sum_ + lost_ : sum_; }

private:
    double sum_ = 0;
    double lost_ = 0;
};

} // namespace markov
