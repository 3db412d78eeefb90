#include "model/scalar/climb.hpp"

#include <algorithm>
#include <utility>

namespace markov {
namespace {

constexpr int most_steps = 100;
/// Steps are in the logarithm. The first one only measures the bend.
constexpr double first_step = 1e-3;
constexpr double longest_step = 2;
constexpr double shortest_step = 1e-13;
/// Over a shorter step, rounding would hide the change in the slope.
constexpr double shortest_secant = 1e-7;
/// A smaller fall, relative to the height, may be rounding.
constexpr double least_fall = 1e-12;

} // namespace

// The secant method on the slope, with bisection where that strays or stalls.
double climb(const std::function<Foothold(double)> &objective, double start, Bounds bounds) {
    double at = std::clamp(start, bounds.least, bounds.most);
    Foothold here = objective(at);
    // A peak lies between `at` and this.
    double beyond = here.slope > 0 ? infinity : 0;
    double bend = std::abs(here.slope) / first_step;
    double last_length = infinity;
    double length_before = infinity;
    for (int count = 0; count < most_steps && std::abs(here.slope) > 0; ++count) {
        double step = bend * longest_step > std::abs(here.slope)
                          ? here.slope / bend
                          : std::copysign(longest_step, here.slope);
        if (const double room = std::log(beyond / at);
            std::isfinite(room) && std::abs(step) >= std::min(std::abs(room), length_before / 2))
            step = room / 2;
        const double next = std::clamp(at * std::exp(step), bounds.least, bounds.most);
        step = std::log(next / at);
        if (std::abs(step) < shortest_step)
            return next;
        const Foothold there = objective(next);
        if (count == 0 || std::abs(step) > shortest_secant)
            bend = (here.slope - there.slope) / step;
        if (count > 0)
            length_before = std::exchange(last_length, std::abs(step));
        if (there.height >= here.height - least_fall * (1 + std::abs(here.height))) {
            beyond = (there.slope > 0) == (here.slope > 0) ? beyond : at;
            at = next;
            here = there;
        } else {
            beyond = next;
        }
    }
    return at;
}

PolygammaTerms polygamma_terms(double base, double x) {
    const double inverse = 1 / (base + x + stirling_shift);
    const double square = inverse * inverse;
    double first = 0;
    double second = 0;
    for (int term = stirling_terms; term > 0; --term) {
        first = (first + bernoulli_numbers[term - 1] / (2 * term)) * square;
        second = (second + bernoulli_numbers[term - 1]) * square;
    }
    first += inverse / 2;
    second = second * inverse + square / 2;
    for (int step = 0; step < stirling_shift; ++step) {
        const double term = 1 / (base + x + step);
        first += term;
        second += term * term;
    }
    const double ratio = x / (base + stirling_shift);
    return {std::log1p(ratio) - first, ratio * inverse - second};
}

} // namespace markov
