// The parts of M-steps that have no closed form.
#pragma once

#include "model/scalar/scalar.hpp"

#include <functional>

namespace markov {

/// Climbs from `start` to a peak of a smooth function of a positive number, or to a bound, by
/// Newton's method on the logarithm. The function is also evaluated just beyond the bounds.
double climb(const std::function<double(double)> &objective, double start, Bounds bounds);

struct PolygammaTerms {
    double first;
    double second;
};

/// digamma(base + x) and -trigamma(base + x), each plus a constant that depends on the base alone
/// and is such that their differences in x do not cancel.
PolygammaTerms polygamma_terms(double base, double x);

} // namespace markov
