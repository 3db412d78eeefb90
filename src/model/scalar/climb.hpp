// The parts of M-steps that have no closed form.
#pragma once

#include "model/scalar/scalar.hpp"

#include <functional>

namespace markov {

/// A function's value, and its derivative by the logarithm of its argument.
struct Foothold {
    double height;
    double slope;
};

/// `share` of the first, and the rest of the second.
inline Foothold blend(double share, const Foothold &first, const Foothold &second) {
    return {share * first.height + (1 - share) * second.height,
            share * first.slope + (1 - share) * second.slope};
}

/// Climbs from `start` to a peak of a function of a positive number, or to a bound. The slope
/// locates the peak: heights would give only half the digits, and fewer on a ridge.
double climb(const std::function<Foothold(double)> &objective, double start, Bounds bounds);

struct PolygammaTerms {
    double first;
    double second;
};

/// digamma(base + x) and -trigamma(base + x), each plus a constant that depends on the base alone
/// and is such that their differences in x do not cancel. The first's is -log(base +
/// stirling_shift).
PolygammaTerms polygamma_terms(double base, double x);

} // namespace markov
