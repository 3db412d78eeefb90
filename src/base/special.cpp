#include "base/special.hpp"

#include "base/numbers.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace markov {
namespace {

constexpr int tabulated_counts = 1024;
/// From here on, five terms of Stirling's series are exact to rounding.
constexpr int stirling_from = 16;

double stirling_peak(double count) {
    const double x = 1 / (count * count);
    const double series =
        1.0 / 12 - x * (1.0 / 360 - x * (1.0 / 1260 - x * (1.0 / 1680 - x / 1188)));
    return -0.5 * (std::log(2 * std::numbers::pi) + std::log(count)) - series / count;
}

std::array<double, tabulated_counts> tabulate_peaks() {
    std::array<double, tabulated_counts> peaks{};
    double factorial = 1;
    for (int count = 1; count < tabulated_counts; ++count) {
        if (count < stirling_from) {
            factorial *= count;
            peaks[count] = std::log(std::pow(count, count) / factorial) - count;
        } else {
            peaks[count] = stirling_peak(count);
        }
    }
    return peaks;
}

} // namespace

double log_sum_exp(std::span<const double> values) {
    const double peak = *std::ranges::max_element(values);
    if (peak == -infinity)
        return peak;
    double sum = 0;
    for (const double value : values)
        if (value != -infinity)
            sum += std::exp(value - peak);
    return peak + std::log(sum);
}

double poisson_deviance(double count, double rate) {
    if (count == 0)
        return rate;
    const double gap = count - rate;
    if (std::abs(gap) < 1e-3 * rate) { // The series of atanh.
        const double v = gap / (count + rate);
        return v * (gap + count * v * v * (2.0 / 3 + v * v * 2 / 5));
    }
    if (std::abs(gap) < 0.5 * rate)
        return count * std::log1p(gap / rate) - gap;
    return rate == infinity ? rate : count * (std::log(count) - std::log(rate)) - gap;
}

double poisson_peak(double count) {
    static const auto peaks = tabulate_peaks();
    if (count < tabulated_counts && count == std::floor(count))
        return peaks[static_cast<int>(count)];
    if (count >= stirling_from)
        return stirling_peak(count);
    return count * (std::log(count) - 1) - std::log(std::tgamma(count + 1));
}

} // namespace markov
