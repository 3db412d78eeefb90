#include "model/scalar/climb.hpp"

#include <algorithm>

namespace markov {
namespace {

constexpr int most_steps = 60;
constexpr double spacing = 1e-3;
constexpr double longest_step = 2;
/// A shorter step gains too little for the objective's rounding to show it.
constexpr double shortest_checked_step = 1e-6;

/// From five-point differences; simply uphill where the function is not concave.
double newton_step(const std::function<double(double)> &objective, double at, double height) {
    const auto rise = [&](int steps) { return objective(at * std::exp(steps * spacing)) - height; };
    const double right = rise(1);
    const double left = rise(-1);
    const double slope = (8 * (right - left) - (rise(2) - rise(-2))) / (12 * spacing);
    const double bend = -(right + left) / (spacing * spacing);
    return bend * longest_step > std::abs(slope) ? slope / bend
                                                 : std::copysign(longest_step, slope);
}

} // namespace

double climb(const std::function<double(double)> &objective, double start, Bounds bounds) {
    const auto within = [&](double value) { return std::clamp(value, bounds.least, bounds.most); };
    double at = within(start);
    double height = objective(at);
    for (int count = 0; count < most_steps; ++count) {
        double step = newton_step(objective, at, height);
        if (std::abs(step) < shortest_checked_step)
            return within(at * std::exp(step));
        for (;; step /= 4) {
            const double next = within(at * std::exp(step));
            if (next == at || std::abs(step) < shortest_checked_step)
                return at;
            if (const double next_height = objective(next); next_height > height) {
                at = next;
                height = next_height;
                break;
            }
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
