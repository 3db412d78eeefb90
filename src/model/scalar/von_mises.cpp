// Angles, in radians.
#include "model/scalar/climb.hpp"

#include <unsupported/Eigen/SpecialFunctions>

#include <algorithm>
#include <numbers>

namespace markov {
namespace {

constexpr double pi = std::numbers::pi;

/// The positive nodes of the ten-point Gauss-Legendre rule, with their weights.
constexpr std::array<std::array<double, 2>, 5> legendre_rule{
    {{0.1488743389816312, 0.2955242247147529},
     {0.4333953941292472, 0.2692667193099963},
     {0.6794095682990244, 0.2190863625159820},
     {0.8650633666889845, 0.1494513491505806},
     {0.9739065285171717, 0.0666713443086881}}};

/// From -pi to pi.
double wrapped(double angle) {
    return std::remainder(angle, 2 * pi);
}

/// 1 - cos(angle), without its cancellation.
double versine(double angle) {
    const double half = std::sin(angle / 2);
    return 2 * half * half;
}

double log_density_at_mean(double concentration) {
    return -std::log(2 * pi * Eigen::numext::bessel_i0e(concentration));
}

/// The mean versine, 1 - I1 / I0. Where that would cancel, it comes from the asymptotic series.
double mean_shortfall(double concentration) {
    if (concentration < 500)
        return 1 -
               Eigen::numext::bessel_i1e(concentration) / Eigen::numext::bessel_i0e(concentration);
    const double x = 1 / concentration;
    return x * (0.5 + x * (0.125 + x * (0.125 + x * (25.0 / 128 + x * 13 / 32))));
}

class VonMises final : public ColumnScalar {
public:
    explicit VonMises(std::span<const double> values)
        : given_mean_(values[0]), mean_(wrapped(given_mean_)), concentration_(values[1]),
          normaliser_(log_density_at_mean(concentration_)) {}

    double log_density(double value) const override {
        return normaliser_ - concentration_ * versine(value - mean_);
    }

    Tails tails(double value) const override {
        const double lower = arc(-pi - mean_, wrapped(value) - mean_);
        const double upper = arc(wrapped(value) - mean_, pi - mean_);
        return {lower / (lower + upper), upper / (lower + upper)};
    }

    /// By rejection under a flat envelope, or a Gaussian one: 1 - cos d is at least 2 (d / pi)^2.
    double sample(Random &random) const override {
        const bool is_flat = concentration_ < 1;
        for (;;) {
            const double z = is_flat ? 0 : random.normal();
            const double turn =
                pi * (is_flat ? 2 * random.uniform() - 1 : z / (2 * std::sqrt(concentration_)));
            if (std::abs(turn) <= pi &&
                std::log(random.uniform()) < z * z / 2 - concentration_ * versine(turn))
                return wrapped(mean_ + turn);
        }
    }

    double mean() const override { return mean_; }
    double width() const override { return 1 / std::sqrt(1 + concentration_); }

    double float32_leverage(const Data::ColumnRange &, double) const override {
        return 10 * std::sqrt(concentration_);
    }

    Fields fields(double) const override {
        return {std::cos(mean_ / 2), std::sin(mean_ / 2), 2 * concentration_, normaliser_};
    }

    void accumulate(double value, double weight, double *sums) const override {
        sums[0] += weight;
        sums[1] += weight * std::sin(value - mean_);
        sums[2] += weight * versine(value - mean_);
    }

    Step maximise(const double *sums, const ColumnRules &rules) const override {
        const double across = sums[1] / sums[0];
        double shortfall = sums[2] / sums[0]; // Of the mean resultant's length, from 1.
        double mean = given_mean_;
        if (!rules.is_fixed[0]) {
            mean = wrapped(mean_ + std::atan2(across, 1 - shortfall));
            shortfall = recentred(shortfall * (2 - shortfall), across * across) /
                        (1 + std::hypot(across, 1 - shortfall));
        }
        if (rules.is_fixed[1] || shortfall >= 1)
            return {{mean, rules.is_fixed[1] ? concentration_ : 0}};
        const double most = 1 / rules.unit_free_floor(1);
        const double length = 1 - shortfall;
        const auto objective = [&](double value) {
            return Foothold{log_density_at_mean(value) - value * shortfall,
                            value * (mean_shortfall(value) - shortfall)};
        };
        const double concentration = climb(
            objective, length * (2 - length * length) / (std::max(shortfall, 0.0) * (1 + length)),
            {least_shape, most});
        return {{mean, concentration}, concentration == most};
    }

private:
    /// The unnormalised mass between two turns from the mean, each within a circle of it.
    double arc(double from, double to) const {
        double total = 0;
        for (int half = -2; half < 2; ++half) {
            const double peak = half < -1 ? -2 * pi : half < 1 ? 0 : 2 * pi;
            const double begin = std::max(from, half * pi) - peak;
            const double end = std::min(to, (half + 1) * pi) - peak;
            if (begin < end)
                total += half % 2 == 0 ? falling_arc(begin, end) : falling_arc(-end, -begin);
        }
        return total;
    }

    /// For turns from 0 to pi, in panels over which the density falls by a bounded factor.
    double falling_arc(double from, double to) const {
        const auto height = [&](double turn) { return std::exp(-concentration_ * versine(turn)); };
        const double negligible = 1e-18 * height(from);
        double total = 0;
        while (from < to && height(from) > negligible) {
            const double pace = 1 + std::sqrt(concentration_) + concentration_ * std::sin(from) / 3;
            const double end = std::min(from + 1.5 / pace, to);
            const double half = (end - from) / 2;
            for (const auto &[node, weight] : legendre_rule)
                total += half * weight *
                         (height(from + half * (1 - node)) + height(from + half * (1 + node)));
            from = end;
        }
        return total;
    }

    double given_mean_;
    double mean_;
    double concentration_;
    double normaliser_;
};

Axes circle_axes(std::vector<double> values, const Data::ColumnRange &) {
    Axes axes{values, values};
    for (std::size_t row = 0; row < values.size(); ++row) {
        axes[0][row] = std::cos(values[row]);
        axes[1][row] = std::sin(values[row]);
    }
    return axes;
}

} // namespace

const ScalarFamily von_mises_scalar{
    "von_mises",
    {{"means", Role::angle}, {"concentrations", Role::concentration}},
    ColumnKind::von_mises,
    {Support::circular,
     {-largest_angle, largest_angle},
     "a von_mises angle must be in radians, from -2 pi to 2 pi"},
    make_scalar<VonMises>,
    [](const ColumnRules &column) {
        return std::vector{column.mean, 1.0};
    },
    circle_axes};

} // namespace markov
