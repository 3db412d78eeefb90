// Amounts and waiting times: exponential, gamma, and gamma with exact zeros.
#include "base/special.hpp"
#include "model/scalar/climb.hpp"

#include <algorithm>

namespace markov {
namespace {

constexpr Bounds amounts{0, largest_observation};
constexpr std::string_view amount_rule =
    "an exponential or zero_inflated_gamma value must be from 0 to 1e90";

class Exponential final : public ColumnScalar {
public:
    explicit Exponential(std::span<const double> values)
        : rate_(values[0]), log_rate_(std::log(rate_)) {}

    double log_density(double value) const override {
        return value < 0 ? -infinity : log_rate_ - rate_ * value;
    }

    Tails tails(double value) const override {
        return value > 0 ? Tails{-std::expm1(-rate_ * value), std::exp(-rate_ * value)}
                         : Tails{0, 1};
    }

    double sample(Random &random) const override { return -std::log(random.uniform()) / rate_; }
    double mean() const override { return 1 / rate_; }
    double width() const override { return mean(); }

    double float32_leverage(const Data::ColumnRange &, double) const override {
        return location_leverage(0, mean());
    }

    Fields fields(double) const override { return {rate_, log_rate_}; }

    void accumulate(double value, double weight, double *sums) const override {
        sums[0] += weight;
        sums[1] += weight * value;
    }

    /// A state can collapse only onto zeros, so the floor lies below every other value.
    Step maximise(const double *sums, const ColumnRules &rules) const override {
        if (rules.is_fixed[0])
            return {{rate_}};
        const double least = rules.variance_floor == 0 && rules.range.most > 0
                                 ? 1e-6 * std::min(rules.range.least_positive, rules.mean)
                                 : std::sqrt(rules.floor());
        const double average = sums[1] / sums[0];
        return {{1 / std::max(average, least)}, average < least};
    }

private:
    double rate_;
    double log_rate_;
};

/// The log-density of log x at the mean.
double gamma_peak(double shape) {
    return poisson_peak(shape) + std::log(shape);
}

/// The derivative of gamma_peak().
double log_less_digamma(double shape) {
    return -std::log1p(stirling_shift / shape) - polygamma_terms(shape, 0).first;
}

/// With a third parameter, that is the probability of exactly 0.
class Gamma final : public ColumnScalar {
public:
    explicit Gamma(std::span<const double> values)
        : shape_(values[0]), scale_(values[1]), is_inflated_(values.size() > 2),
          zeros_(is_inflated_ ? values[2] : 0), mean_(shape_ * scale_),
          normaliser_(gamma_peak(shape_) + std::log1p(-zeros_)) {}

    double log_density(double value) const override {
        if (value > 0)
            return normaliser_ - std::log(value) - shape_ * deviance(value);
        if (value < 0 || is_inflated_)
            return value < 0 ? -infinity : std::log(zeros_);
        return shape_ == 1 ? -std::log(scale_) : (1 - shape_) * infinity;
    }

    Tails tails(double value) const override {
        if (value < 0)
            return {0, 1};
        const Tails positive = gamma_tails(shape_, value / scale_);
        return {zeros_ + (1 - zeros_) * positive.lower, (1 - zeros_) * positive.upper};
    }

    double sample(Random &random) const override {
        if (is_inflated_ && random.uniform() < zeros_)
            return 0;
        return std::max(scale_ * draw_gamma(shape_, random), positive_domain.bounds.least);
    }

    double mean() const override { return (1 - zeros_) * mean_; }
    double width() const override { return 1 / std::sqrt(shape_); }

    /// Far from the mean the kernels scale two rounded logarithms by the shape.
    double float32_leverage(const Data::ColumnRange &range, double) const override {
        return std::sqrt(shape_) * (4 + 3 * std::abs(std::log(mean_))) +
               location_leverage(0, mean_) + largest_logarithm(range);
    }

    Fields fields(double) const override {
        return {mean_, std::log(mean_), 1 / mean_, shape_, normaliser_, std::log(zeros_)};
    }

    void accumulate(double value, double weight, double *sums) const override {
        if (value == 0) {
            sums[3] += weight;
            return;
        }
        sums[0] += weight;
        sums[1] += weight * (value / mean_);
        sums[2] += weight * deviance(value);
    }

    double weight_in(const double *sums) const override { return sums[0] + sums[3]; }

    Step maximise(const double *sums, const ColumnRules &rules) const override {
        Step step{{shape_, scale_}};
        if (sums[0] >= least_usable_weight && sums[1] > 0)
            step = maximise_positive(sums[1] / sums[0], sums[2] / sums[0], rules);
        if (is_inflated_)
            step.values.push_back(rules.is_fixed[2] ? zeros_ : sums[3] / weight_in(sums));
        return step;
    }

private:
    /// y - 1 - log y, for y = value / mean.
    double deviance(double value) const { return poisson_deviance(mean_, value) / mean_; }

    Step maximise_positive(double ratio, double mean_deviance, const ColumnRules &rules) const {
        const double average = ratio * mean_;
        const auto scale_for = [&](double shape) {
            return rules.is_fixed[1] ? scale_
                                     : std::clamp(average / shape, least_scale, largest_scale);
        };
        if (rules.is_fixed[0])
            return {{shape_, scale_for(shape_)}};
        const double most = 1 / rules.unit_free_floor(rules.mean * rules.mean);
        // The spread is the logarithm of the arithmetic mean over the geometric one.
        const auto best_shape = [&](double spread) {
            const auto objective = [&](double shape) {
                const double scale = scale_for(shape);
                // The shape would magnify the rounding of a quotient that should be 1.
                const double excess = scale == average / shape ? 1 : average / (shape * scale);
                return Foothold{gamma_peak(shape) - shape * (spread + poisson_deviance(1, excess)),
                                shape * (log_less_digamma(shape) - spread + std::log(excess))};
            };
            return climb(objective, rules.is_fixed[1] ? shape_ : 0.5 / spread, {least_shape, most});
        };
        const double shift = poisson_deviance(1, ratio);
        if (!rules.is_fixed[1]) {
            const double shape = best_shape(recentred(mean_deviance, shift));
            return {{shape, scale_for(shape)}, shape == most};
        }
        // Far below the data the spread cancels, and no gain from the scale makes up for that. So
        // the shape rises only as far as the greatest spread allows, and falls likewise.
        const double doubt = 1e-13 * mean_deviance;
        const double spread = std::max(mean_deviance - shift, 0.0);
        double shape =
            best_shape(std::min(spread + doubt, std::log(average / rules.range.least_positive)));
        if (shape < shape_)
            shape = std::min(best_shape(std::max(spread - doubt, 0.0)), shape_);
        return {{shape, scale_}, shape == most};
    }

    double shape_;
    double scale_;
    bool is_inflated_;
    double zeros_;
    /// Of the positive values.
    double mean_;
    double normaliser_;
};

double typical_amount(const ColumnRules &column) {
    return column.mean > 0 ? column.mean : 1;
}

} // namespace

const ScalarFamily exponential_scalar{
    "exponential",
    {{"rates", Role::scale}},
    ColumnKind::exponential,
    {Support::continuous, amounts, amount_rule},
    make_scalar<Exponential>,
    [](const ColumnRules &column) { return std::vector{1 / typical_amount(column)}; },
    logarithmic_axes};

const ScalarFamily gamma_scalar{"gamma",
                                {{"shapes", Role::shape}, {"scales", Role::scale}},
                                ColumnKind::gamma,
                                positive_domain,
                                make_scalar<Gamma>,
                                [](const ColumnRules &column) {
                                    return std::vector{1.0, typical_amount(column)};
                                },
                                logarithmic_axes};

const ScalarFamily zero_inflated_gamma_scalar{
    "zero_inflated_gamma",
    {{"shapes", Role::shape}, {"scales", Role::scale}, {"zero_probabilities", Role::probability}},
    ColumnKind::gamma,
    {Support::zero_inflated, amounts, amount_rule},
    make_scalar<Gamma>,
    [](const ColumnRules &column) {
        return std::vector{1.0, typical_amount(column), 0.5};
    },
    logarithmic_axes};

} // namespace markov
