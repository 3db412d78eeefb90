// When the vectors at which time chunks meet count as the same.
#pragma once

#include "backend/backend.hpp"

#include <algorithm>

namespace markov {

/// No comparison holds for a NaN. kernels/pieces.cl makes the same ones.
struct Tolerance {
    explicit Tolerance(Precision precision)
        : allowed(precision == Precision::float32 ? 1e-6 : 1e-12),
          rounding(precision == Precision::float32 ? 0x1p-21 : 0x1p-50) {}

    /// A predicted probability may be tiny and later win, so it must agree relatively.
    bool relative(double a, double b) const { return std::abs(a - b) <= allowed * std::min(a, b); }
    bool logarithmic(double a, double b) const {
        return a == b || std::abs(a - b) <= allowed + rounding * std::min(std::abs(a), std::abs(b));
    }
    /// The retrace multiplies by stochastic matrices, which never enlarge an absolute error.
    bool absolute(double a, double b) const { return std::abs(a - b) <= allowed; }

    double allowed;
    double rounding;
};

} // namespace markov
