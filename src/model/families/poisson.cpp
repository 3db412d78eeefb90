// Counts, independent across columns.
#include "base/special.hpp"
#include "base/tails.hpp"
#include "model/families/counts.hpp"
#include "model/families/families.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

constexpr std::string_view total_name = "rates_total";
constexpr std::string_view weight_name = "rates_weight";
constexpr std::string_view shared_total_name = "rates_shared_total";
constexpr std::string_view shared_weight_name = "rates_shared_weight";

class Poisson final : public Emission {
public:
    explicit Poisson(const Parameter &rates) : Emission(rates.shape[0], rates.shape[1], {rates}) {}

    std::string_view family() const override { return poisson_family.name; }

    void log_densities(const Data &data, Index row, std::span<double> result) const override {
        std::ranges::fill(result, 0);
        for (Index column = 0; column < columns(); ++column) {
            const double count = data.at(row, column);
            for (Index state = 0; state < states() && !std::isnan(count); ++state)
                result[state] += poisson_peak(count) - poisson_deviance(count, rate(state, column));
        }
    }

    std::optional<Index> largest_draw() const override {
        return static_cast<Index>(largest_poisson_draw(std::ranges::max(parameters()[0].values)));
    }

    void sample(Index state, Random &random, std::span<double> row) const override {
        for (Index column = 0; column < columns(); ++column)
            row[column] = random.poisson(rate(state, column));
    }

    Support support(Index) const override { return Support::discrete; }

    double cdf(Index state, Index column, double value) const override {
        return poisson_tails(rate(state, column), value).lower;
    }

    double survival(Index state, Index column, double value) const override {
        return poisson_tails(rate(state, column), value).upper;
    }

    double mean(Index state, Index column) const override { return rate(state, column); }

    double location(Index state) const override { return rate(state, 0); }

    Index statistics_per_state() const override { return 2 * columns(); }

    void accumulate(const Data &data, Index row, std::span<const double> weights, const Pivots &,
                    std::span<double> statistics) const override {
        for (Index column = 0; column < columns(); ++column) {
            const double count = data.at(row, column);
            for (Index state = 0; state < states() && !std::isnan(count); ++state) {
                double *sums = &statistics[2 * (state * columns() + column)];
                sums[0] += weights[state];
                sums[1] += weights[state] * count;
            }
        }
    }

    EmissionUpdate maximise(const Data &, std::span<const double> statistics, const Pivots &,
                            const UpdateRules &rules) const override {
        Parameter next = parameters()[0];
        const Prior total = rules.priors[total_name];
        const Prior rows = rules.priors[weight_name];
        const Prior shared_total = rules.priors[shared_total_name];
        const Prior shared_rows = rules.priors[shared_weight_name];
        std::vector<double> column_weights(columns());
        for (Index entry = 0; entry < states() * columns(); ++entry)
            column_weights[entry % columns()] += statistics[2 * entry];
        EmissionUpdate update;
        for (Index state = 0; state < states(); ++state) {
            bool is_used = false;
            for (Index entry = state * columns(); entry < (state + 1) * columns(); ++entry) {
                const double real = statistics[2 * entry];
                is_used = is_used || real >= least_usable_weight;
                const double share = real > 0 ? real / column_weights[entry % columns()] : 0;
                const double weight = real + rows[entry] + share * shared_rows[entry];
                const double sum =
                    statistics[2 * entry + 1] + total[entry] + share * shared_total[entry];
                if (weight >= least_usable_weight && !rules.fixed.contains(next.name))
                    next.values[entry] = std::min(sum / weight, largest_count);
            }
            update.unused_states += is_used ? 0 : 1;
        }
        update.emission = std::make_shared<Poisson>(next);
        return update;
    }

    std::vector<PriorForm> prior_forms() const override {
        const Shape &shape = parameters()[0].shape;
        return {{total_name, shape},
                {weight_name, shape},
                {.name = shared_total_name, .shape = shape, .has_density = false},
                {.name = shared_weight_name, .shape = shape, .has_density = false}};
    }

    /// Counts without rows would reward an unused state's rate without bound.
    void check_priors(const Priors &priors) const override {
        const Prior total = priors[total_name];
        const Prior rows = priors[weight_name];
        for (Index entry = 0; entry < states() * columns(); ++entry)
            if (total[entry] > 0 && rows[entry] == 0)
                reject("the prior ", total_name, "[", entry / columns(), "][", entry % columns(),
                       "] is ", total[entry], ", so its ", weight_name, " must be positive");
    }

    double log_prior(const Priors &priors) const override {
        const auto &rates = parameters()[0].values;
        const auto rows = priors[weight_name].values();
        return priors[total_name].weighted_logs(rates) -
               std::inner_product(rows.begin(), rows.end(), rates.begin(), 0.0);
    }

    /// A rate is sqrt(rate) deviations from zero. Far from it the kernels also scale a rounded
    /// logarithm by the count, which costs up to four times as much.
    double float32_leverage(const Data &) const override {
        return 4 *
               std::sqrt(std::ranges::max(parameters()[0].values) * static_cast<double>(columns()));
    }

    PackedEmission pack(const Data &, const Pivots &, bool) const override {
        PackedEmission packed{Density::poisson, 2 * columns(), {}, {}};
        for (const double value : parameters()[0].values)
            packed.blocks.insert(packed.blocks.end(), {value, std::log(value)});
        return packed;
    }

    void add_shared_log_density(const Data &data, std::span<double> scores) const override {
        std::ranges::transform(scores, data.poisson_peaks(), scores.begin(), std::plus());
    }

private:
    void check_values(const Data &data) const override { check_counts(data); }

    double rate(Index state, Index column) const {
        return parameters()[0].values[state * columns() + column];
    }
};

std::shared_ptr<const Emission> create_poisson(const EmissionForm &form, GivenParameters &given,
                                               bool) {
    const ArrayView view = given.take("rates");
    const Parameter rates =
        read_parameter(view, {form.states, columns_per_state(view, form.states)});
    for (Index position = 0; position < view.size(); ++position)
        if (rates.values[position] < 0 || rates.values[position] > largest_count)
            reject(view.place(position), " is ", rates.values[position],
                   ", but a rate must be from 0 to 2^53");
    return std::make_shared<Poisson>(rates);
}

std::shared_ptr<const Emission> neutral_poisson(const EmissionForm &form, const Data &data) {
    check_counts(data);
    const auto &means = data.moments().means;
    Parameter rates{"rates", {form.states, data.columns()}, {}, form.states * data.columns()};
    for (Index state = 0; state < form.states; ++state)
        rates.values.insert(rates.values.end(), means.begin(), means.end());
    return std::make_shared<Poisson>(rates);
}

} // namespace

const Family poisson_family{"poisson", create_poisson, neutral_poisson};

} // namespace markov
