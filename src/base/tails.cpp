// Eigen's incomplete gamma and beta functions stop after a fixed number of terms, and their leading
// factors cancel, so they lose all accuracy at the shapes that large counts give.
#include "base/tails.hpp"

#include "base/numbers.hpp"
#include "base/special.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

namespace markov {
namespace {

constexpr double rounding = std::numeric_limits<double>::epsilon();
/// From here on, the first term of Temme's expansion is right to about 1e-12.
constexpr double asymptotic_shape = 1e6;

Tails from_lower(double lower) {
    return {std::min(lower, 1.0), std::max(1 - lower, 0.0)};
}

Tails mirrored(Tails tails) {
    return {tails.upper, tails.lower};
}

/// first + a1 / (b1 + a2 / (b2 + ...)) by Lentz's method, where term(n) gives {an, bn}.
template <class Term>
double continued_fraction(double first, const Term &term) {
    const auto not_zero = [](double value) { return value == 0 ? 1e-300 : value; };
    double value = not_zero(first);
    double numerators = value;
    double denominators = 0;
    for (Index n = 1;; ++n) {
        const auto [a, b] = term(static_cast<double>(n));
        numerators = not_zero(b + a / numerators);
        denominators = 1 / not_zero(b + a * denominators);
        value *= numerators * denominators;
        if (!(std::abs(numerators * denominators - 1) > 2 * rounding))
            return value;
    }
}

/// DLMF 8.12.3, 8.12.4 and 8.12.8.
Tails asymptotic_gamma_tails(double shape, double value) {
    const double deviance = poisson_deviance(shape, value);
    const double z = std::copysign(std::sqrt(2 * deviance), value - shape);
    const double eta = z / std::sqrt(shape);
    const double first_term = std::abs(eta) < 0.01
                                  ? -1.0 / 3 + eta * (1.0 / 12 - eta * (2.0 / 135 - eta / 864))
                                  : shape / (value - shape) - 1 / eta;
    const double correction =
        first_term * std::exp(-deviance) / std::sqrt(2 * std::numbers::pi * shape);
    const Tails normal = normal_tails(z);
    return {std::max(normal.lower - correction, 0.0), std::max(normal.upper + correction, 0.0)};
}

/// For x up to about the mean: DiDonato and Morris, ACM TOMS 18 (1992), equation 40.
double lower_beta_tail(double a, double b, double x, double rest) {
    if (x == 0)
        return 0;
    const double n = a + b;
    const double leading = std::exp(poisson_peak(a) + poisson_peak(b) - poisson_peak(n) -
                                    poisson_deviance(a, n * x) - poisson_deviance(b, n * rest)) *
                           a * (b / n);
    if (!(leading > 0))
        return 0;
    const double gap = a * rest - b * x + 1;
    return leading / continued_fraction(a * gap / (a + 1), [&](double m) {
               const double step = m * (b - m) * x / (a + 2 * m - 1);
               return std::pair(step * (a + m - 1) / (a + 2 * m - 1) * (n + m - 1) * x,
                                m + step + (a + m) * (gap + m * (1 + rest)) / (a + 2 * m + 1));
           });
}

} // namespace

Tails normal_tails(double z) {
    return {0.5 * std::erfc(-z / std::numbers::sqrt2), 0.5 * std::erfc(z / std::numbers::sqrt2)};
}

double normal_depth(double log_tail) {
    const double t = std::numbers::sqrt2 * std::sqrt(-log_tail);
    if (t > 1e10)
        return t;
    // Abramowitz and Stegun's 26.2.23 has three digits, and each of Newton's steps doubles them.
    double z = t - (2.515517 + t * (0.802853 + t * 0.010328)) /
                       (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
    for (int round = 0; round < 3; ++round) {
        const double log_density = -0.5 * (z * z + std::log(2 * std::numbers::pi));
        const double x = 1 / (z * z);
        // The tail over the density: directly, or by its asymptotic series.
        const double ratio =
            z < 30 ? normal_tails(z).upper / std::exp(log_density)
                   : (1 - x * (1 - 3 * x * (1 - 5 * x * (1 - 7 * x * (1 - 9 * x))))) / z;
        z += (log_density + std::log(ratio) - log_tail) * ratio;
    }
    return z;
}

Tails gamma_tails(double shape, double value) {
    if (value <= 0 || value == infinity)
        return from_lower(value > 0 ? 1 : 0);
    if (shape >= asymptotic_shape)
        return asymptotic_gamma_tails(shape, value);
    const double leading = std::exp(poisson_peak(shape) - poisson_deviance(shape, value));
    if (value < shape + 1) { // DLMF 8.7.1
        double sum = 1;
        double term = 1;
        for (Index n = 1; term > rounding * sum / 16; ++n) {
            term *= value / (shape + static_cast<double>(n));
            sum += term;
        }
        return from_lower(leading * sum);
    }
    const double gap = value - shape + 1; // The even part of DLMF 8.9.2.
    return mirrored(from_lower(leading * shape / continued_fraction(gap, [&](double n) {
                                   return std::pair(n * (shape - n), gap + 2 * n);
                               })));
}

Tails beta_tails(double a, double b, double x, double rest) {
    return x * (b + 1) < rest * (a + 1) ? from_lower(lower_beta_tail(a, b, x, rest))
                                        : mirrored(from_lower(lower_beta_tail(b, a, rest, x)));
}

Tails poisson_tails(double rate, double value) {
    if (value < 0 || value == infinity)
        return from_lower(value > 0 ? 1 : 0);
    return mirrored(gamma_tails(std::floor(value) + 1, rate));
}

double largest_poisson_draw(double rate) {
    return rate + 10 * std::sqrt(rate) + 40;
}

Tails symbol_tails(std::span<const double> probabilities, double value) {
    Tails tails{0, 0};
    for (Index symbol = 0; symbol < std::ssize(probabilities); ++symbol)
        (static_cast<double>(symbol) <= value ? tails.lower : tails.upper) += probabilities[symbol];
    const double total = tails.lower + tails.upper;
    return {tails.lower / total, tails.upper / total};
}

double mean_symbol(std::span<const double> probabilities) {
    double total = 0;
    for (Index symbol = 0; symbol < std::ssize(probabilities); ++symbol)
        total += static_cast<double>(symbol) * probabilities[symbol];
    return total;
}

} // namespace markov
