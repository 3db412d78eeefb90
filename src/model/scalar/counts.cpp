// Counts without a bound: Poisson, and negative binomial for those that vary more.
#include "base/special.hpp"
#include "model/scalar/climb.hpp"

#include <algorithm>

namespace markov {
namespace {

bool is_count(double value) {
    return value >= 0 && value == std::floor(value);
}

class Poisson final : public ColumnScalar {
public:
    explicit Poisson(std::span<const double> values) : rate_(values[0]) {}

    double log_density(double value) const override {
        return is_count(value) ? poisson_peak(value) - poisson_deviance(value, rate_) : -infinity;
    }

    Tails tails(double value) const override { return poisson_tails(rate_, value); }
    double sample(Random &random) const override { return random.poisson(rate_); }
    double largest_draw() const override { return largest_poisson_draw(rate_); }
    double mean() const override { return rate_; }

    double float32_leverage(const Data::ColumnRange &, double) const override {
        return 4 * std::sqrt(rate_) + 4;
    }

    Fields fields(double) const override { return {rate_, std::log(rate_)}; }

    void accumulate(double value, double weight, double *sums) const override {
        sums[0] += weight;
        sums[1] += weight * value;
    }

    Step maximise(const double *sums, const ColumnRules &rules) const override {
        return {{rules.is_fixed[0] ? rate_ : sums[1] / sums[0]}};
    }

private:
    double rate_;
};

/// Where a fit takes the counts for Poisson ones: the variance is within 1e-6 of the mean.
double largest_dispersion(const ColumnRules &rules) {
    return std::min(1e6 * std::max(rules.range.most, 1.0), largest_shape);
}

/// The variance is mean + mean^2 / dispersion.
class NegativeBinomial final : public ColumnScalar {
public:
    explicit NegativeBinomial(std::span<const double> values)
        : mean_(values[0]), size_(values[1]), p_(size_ / (size_ + mean_)),
          q_(mean_ / (size_ + mean_)), normaliser_(poisson_peak(size_) + std::log(size_)) {}

    /// In deviance form (Loader, 2000), where nothing large cancels.
    double log_density(double value) const override {
        if (!is_count(value))
            return -infinity;
        const double trials = value + size_;
        return normaliser_ + poisson_peak(value) - poisson_peak(trials) - std::log(trials) -
               poisson_deviance(value, trials * q_) - poisson_deviance(size_, trials * p_);
    }

    Tails tails(double value) const override {
        return value < 0 ? Tails{0, 1} : beta_tails(size_, std::floor(value) + 1, p_, q_);
    }

    double sample(Random &random) const override {
        return random.poisson(draw_gamma(size_, random) * mean_ / size_);
    }

    /// A gamma draw passes the like bound as rarely as a Poisson one.
    double largest_draw() const override {
        return largest_poisson_draw((largest_poisson_draw(size_) + 10) * mean_ / size_);
    }

    double mean() const override { return mean_; }
    /// The dispersion's statistics cancel too much.
    double float32_leverage(const Data::ColumnRange &, double) const override { return infinity; }

    Fields fields(double) const override {
        return {size_, std::log(size_), p_, std::log(p_), q_, std::log(q_), normaliser_};
    }

    void accumulate(double value, double weight, double *sums) const override {
        const PolygammaTerms terms = polygamma_terms(size_, value);
        sums[0] += weight;
        sums[1] += weight * value;
        sums[2] += weight * terms.first;
        sums[3] += weight * terms.second;
    }

    Step maximise(const double *sums, const ColumnRules &rules) const override {
        const double average = sums[1] / sums[0];
        const double mean = rules.is_fixed[0] ? mean_ : average;
        return {
            {mean, rules.is_fixed[1] || !(average > 0) ? size_ : better_size(sums, mean, rules)}};
    }

private:
    /// As the dispersion goes from r to r (1 + t), log Gamma(x + r) - log Gamma(r) gains the sum,
    /// over j below x, of log(1 + t b) with b = r / (r + j). The statistics give the count of all
    /// those b, and their mean and variance. The two-point Gauss-Radau rule then bounds the gain
    /// from below and is exact to second order: as fast as Newton's method, and it cannot lose.
    double better_size(const double *sums, double mean, const ColumnRules &rules) const {
        const PolygammaTerms base = polygamma_terms(size_, 0);
        const double average = sums[1] / sums[0];
        const double least = size_ / (size_ + rules.range.most);
        const double centre =
            std::clamp(size_ * (sums[2] / sums[0] - base.first) / average, least, 1.0);
        const double variance = std::clamp(
            size_ * size_ * (sums[3] / sums[0] - base.second) / average - centre * centre, 0.0,
            (centre - least) * (1 - centre));
        const auto mean_gain = [&](double size) {
            const double t = (size - size_) / size_;
            const auto gain = [&](double b) {
                return Foothold{std::log1p(t * b), size / size_ * b / (1 + t * b)};
            };
            if (variance == 0)
                return gain(centre);
            const double end = t > 0 ? least : 1;
            const double gap = centre - end;
            return blend(variance / (gap * gap + variance), gain(end),
                         gain(std::clamp(centre + variance / gap, least, 1.0)));
        };
        const auto objective = [&](double size) {
            const Foothold gain = mean_gain(size);
            const double loss = size * std::log1p(mean / size);
            return Foothold{
                average * (gain.height - std::log1p((size - size_) / (size_ + mean))) - loss,
                average * gain.slope + (mean - average) * (size / (size + mean)) - loss};
        };
        const double most = largest_dispersion(rules);
        const double start = std::min(size_, most);
        if (const double rounding = 1e-14 * std::min(size_, average);
            std::abs(objective(start).slope) <= rounding)
            return start;
        // Far below the start, 1 + t would lose its digits.
        return climb(objective, start, {std::max(1e-6 * start, least_shape), most});
    }

    double mean_;
    double size_;
    double p_;
    double q_;
    double normaliser_;
};

Axes count_axes(std::vector<double> values, const Data::ColumnRange &) {
    for (double &value : values)
        value = std::log1p(value);
    return {std::move(values)};
}

} // namespace

const ScalarFamily poisson_scalar{
    "poisson",
    {{"rates", Role::mean_count}},
    ColumnKind::poisson,
    count_domain,
    make_scalar<Poisson>,
    [](const ColumnRules &column) { return std::vector{column.mean}; }};

const ScalarFamily negative_binomial_scalar{
    "negative_binomial",
    {{"means", Role::mean_count}, {"dispersions", Role::shape}},
    ColumnKind::negative_binomial,
    count_domain,
    make_scalar<NegativeBinomial>,
    [](const ColumnRules &column) {
        const double excess = std::max(column.variance - column.mean, column.mean / 10);
        return std::vector{column.mean, excess > 0 ? column.mean * column.mean / excess : 1};
    },
    count_axes};

} // namespace markov
