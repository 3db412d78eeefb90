// The Gaussian of one column, and of its logarithm.
#include "model/scalar/scalar.hpp"

#include <algorithm>
#include <numbers>

namespace markov {
namespace {

class Normal : public ColumnScalar {
public:
    explicit Normal(std::span<const double> values)
        : mean_(values[0]), variance_(values[1]), deviation_(std::sqrt(variance_)),
          normaliser_(-0.5 * std::log(2 * std::numbers::pi * variance_)) {}

    double log_density(double value) const override {
        const double z = (value - mean_) / deviation_;
        return normaliser_ - 0.5 * z * z;
    }

    Tails tails(double value) const override { return normal_tails((value - mean_) / deviation_); }
    double sample(Random &random) const override { return mean_ + deviation_ * random.normal(); }
    double mean() const override { return mean_; }
    double width() const override { return deviation_; }

    double float32_leverage(const Data::ColumnRange &, double centre) const override {
        return location_leverage(mean_ - centre, deviation_);
    }

    Fields fields(double centre) const override {
        return {mean_ - centre, 1 / (std::numbers::sqrt2 * deviation_), normaliser_};
    }

    void accumulate(double value, double weight, double *sums) const override {
        sums[0] += weight;
        sums[1] += weight * (value - mean_);
        sums[2] += weight * (value - mean_) * (value - mean_);
    }

    Step maximise(const double *sums, const ColumnRules &rules) const override {
        const double shift = rules.is_fixed[0] ? 0 : sums[1] / sums[0];
        const double variance = recentred(sums[2] / sums[0], shift * shift);
        if (rules.is_fixed[1])
            return {{mean_ + shift, variance_}};
        return {{mean_ + shift, std::max(variance, floor(rules))}, variance < floor(rules)};
    }

private:
    virtual double floor(const ColumnRules &rules) const { return rules.floor(); }

    double mean_;
    double variance_;
    double deviation_;
    double normaliser_;
};

class LogNormal final : public Normal {
public:
    using Normal::Normal;

    double log_density(double value) const override {
        return value > 0 ? Normal::log_density(std::log(value)) - std::log(value) : -infinity;
    }

    Tails tails(double value) const override {
        return value > 0 ? Normal::tails(std::log(value)) : Tails{0, 1};
    }

    double sample(Random &random) const override {
        return std::max(std::exp(Normal::sample(random)), positive_domain.bounds.least);
    }

    double mean() const override { return std::exp(Normal::mean() + width() * width() / 2); }

    double float32_leverage(const Data::ColumnRange &range, double) const override {
        return location_leverage(2 * std::abs(Normal::mean()) + 1, width()) +
               largest_logarithm(range);
    }

    void accumulate(double value, double weight, double *sums) const override {
        Normal::accumulate(std::log(value), weight, sums);
    }

private:
    double floor(const ColumnRules &rules) const override {
        return rules.unit_free_floor(rules.mean * rules.mean);
    }
};

} // namespace

const ScalarFamily gaussian_scalar{
    "gaussian",
    {{"means", Role::location}, {"variances", Role::variance}},
    ColumnKind::gaussian,
    real_domain,
    make_scalar<Normal>,
    [](const ColumnRules &column) {
        return std::vector{column.mean, std::max(column.variance, column.floor())};
    }};

const ScalarFamily log_normal_scalar{
    "log_normal",
    {{"log_means", Role::location}, {"log_variances", Role::variance}},
    ColumnKind::log_normal,
    positive_domain,
    make_scalar<LogNormal>,
    [](const ColumnRules &column) {
        return std::vector{column.mean > 0 ? std::log(column.mean) : 0, 1.0};
    },
    logarithmic_axes};

} // namespace markov
