// A column of symbols: two of them, or any number.
#include "model/scalar/scalar.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

class Symbols : public ColumnScalar {
public:
    explicit Symbols(std::span<const double> probabilities)
        : probabilities_(probabilities.begin(), probabilities.end()),
          totals_(probabilities.size()) {
        std::partial_sum(probabilities.begin(), probabilities.end(), totals_.begin());
    }

    double log_density(double value) const override {
        return value >= 0 && value <= largest_draw() && value == std::floor(value)
                   ? std::log(probabilities_[static_cast<Index>(value)])
                   : -infinity;
    }

    Tails tails(double value) const override { return symbol_tails(probabilities_, value); }

    double sample(Random &random) const override {
        return static_cast<double>(random.choose(totals_));
    }

    double largest_draw() const override { return static_cast<double>(totals_.size()) - 1; }
    double mean() const override { return mean_symbol(probabilities_); }
    double float32_leverage(const Data::ColumnRange &, double) const override { return 0; }
    /// The model knows where the table goes.
    Fields fields(double) const override { return {}; }

    void accumulate(double value, double weight, double *sums) const override {
        sums[static_cast<Index>(value)] += weight;
    }

    double weight_in(const double *sums) const override {
        return std::reduce(sums, sums + totals_.size());
    }

    Step maximise(const double *sums, const ColumnRules &rules) const override {
        Step step{probabilities_};
        if (!rules.is_fixed[0])
            std::transform(sums, sums + totals_.size(), step.values.begin(),
                           [total = weight_in(sums)](double sum) { return sum / total; });
        return step;
    }

private:
    std::vector<double> probabilities_;
    std::vector<double> totals_;
};

class Bernoulli final : public Symbols {
public:
    explicit Bernoulli(std::span<const double> values)
        : Symbols(std::array{1 - values[0], values[0]}), log_of_zero_(std::log1p(-values[0])) {}

    double log_density(double value) const override {
        return value == 0 ? log_of_zero_ : Symbols::log_density(value);
    }

    Fields fields(double) const override { return {log_density(0), log_density(1)}; }

    Step maximise(const double *sums, const ColumnRules &rules) const override {
        return {{Symbols::maximise(sums, rules).values[1]}};
    }

private:
    double log_of_zero_;
};

/// An indicator for each symbol. Those of a large alphabet share a few.
Axes indicator_axes(std::vector<double> values, const Data::ColumnRange &range) {
    const double count = std::clamp(range.most + 1, 1.0, 8.0);
    Axes axes(static_cast<std::size_t>(count) - 1, values);
    axes.push_back(std::move(values));
    for (std::size_t axis = 0; axis < axes.size(); ++axis)
        for (double &value : axes[axis])
            if (!std::isnan(value))
                value = std::fmod(value, count) == static_cast<double>(axis) ? 1 : 0;
    return axes;
}

} // namespace

const ScalarFamily bernoulli_scalar{"bernoulli",
                                    {{"probabilities", Role::probability}},
                                    ColumnKind::bernoulli,
                                    {Support::discrete, {0, 1}, "a bernoulli value must be 0 or 1"},
                                    make_scalar<Bernoulli>,
                                    [](const ColumnRules &) { return std::vector{0.5}; }};

const ScalarFamily categorical_scalar{
    "categorical",
    {{"probabilities", Role::distribution}},
    ColumnKind::categorical,
    {Support::discrete, {0, 0x1p24 - 1}, "a symbol must be a whole number from 0 to 2^24 - 1"},
    make_scalar<Symbols>,
    [](const ColumnRules &column) {
        const double symbols = std::max(column.range.most, 0.0) + 1;
        return std::vector(static_cast<std::size_t>(symbols), 1 / symbols);
    },
    indicator_axes};

} // namespace markov
