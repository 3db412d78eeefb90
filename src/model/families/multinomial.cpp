// A row of counts, given their total. Counts that are missing leave the others multinomial given
// their own total; the E-step then takes the missing ones at their expected values.
#include "base/special.hpp"
#include "model/families/counts.hpp"
#include "model/families/families.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

/// Keeps expected counts finite.
constexpr double least_imputing_mass = 1e-100;

class Multinomial final : public OutcomeEmission {
public:
    explicit Multinomial(const Parameter &probabilities)
        : OutcomeEmission(probabilities, probabilities.shape[1]) {}

    std::string_view family() const override { return multinomial_family.name; }
    Support support(Index) const override { return Support::discrete; }

    /// Independent Poisson counts, over the chance of their total. That keeps the deviance form.
    void log_densities(const Data &data, Index row, std::span<double> result) const override {
        const double trials = data.row_total(row);
        for (Index state = 0; state < states(); ++state) {
            const double mass = observed_mass(data, row, state);
            result[state] = -poisson_peak(trials);
            for (Index column = 0; column < columns(); ++column) {
                const double count = data.at(row, column);
                const double rate = mass > 0 ? trials * (of_state(state)[column] / mass) : 0;
                if (!std::isnan(count))
                    result[state] += poisson_peak(count) - poisson_deviance(count, rate);
            }
        }
    }

    /// The caller's trials raise it.
    std::optional<Index> largest_draw() const override { return 0; }

    void sample(Index, Random &, std::span<double>) const override {
        fail(MARKOV_ERROR_UNSUPPORTED, "a multinomial model needs the trials to draw a row");
    }

    void sample_given(Index state, Random &random, std::span<const double> given,
                      std::span<double> row) const override {
        const auto shares = of_state(state);
        std::ranges::fill(row, 0);
        std::vector<double> batch(columns());
        double left = given[0];
        // Poisson counts are multinomial given their total, so any batch that fits takes that many
        // trials at once.
        while (left > static_cast<double>(16 + columns())) {
            const double rate = left - 2 * std::sqrt(left);
            std::ranges::transform(shares, batch.begin(),
                                   [&](double share) { return random.poisson(rate * share); });
            if (const double total = std::reduce(batch.begin(), batch.end()); total <= left) {
                std::ranges::transform(row, batch, row.begin(), std::plus());
                left -= total;
            }
        }
        std::partial_sum(shares.begin(), shares.end(), batch.begin());
        for (auto trial = static_cast<Index>(left); trial > 0; --trial)
            ++row[random.choose(batch)];
    }

    /// Shares, since the trials say nothing of the state.
    std::vector<double> coordinates(const Data &data) const override {
        std::vector<double> shares;
        for (Index row = 0; row < data.rows(); ++row) {
            const double trials = data.row_total(row);
            for (Index column = 0; column < columns(); ++column)
                shares.push_back(trials > 0 ? data.at(row, column) / trials : not_a_number);
        }
        return shares;
    }

    double location(Index state) const override { return of_state(state)[0]; }

    void accumulate(const Data &data, Index row, std::span<const double> weights, const Pivots &,
                    std::span<double> statistics) const override {
        const double trials = data.row_total(row);
        for (Index state = 0; state < states(); ++state) {
            const double scale =
                trials / std::max(observed_mass(data, row, state), least_imputing_mass);
            for (Index column = 0; column < columns(); ++column) {
                const double count = data.at(row, column);
                statistics[state * columns() + column] +=
                    weights[state] * (std::isnan(count) ? scale * of_state(state)[column] : count);
            }
        }
    }

    EmissionUpdate maximise(const Data &, std::span<const double> statistics, const Pivots &,
                            const UpdateRules &rules) const override {
        return maximised<Multinomial>(statistics, rules);
    }

    /// As for Poisson rates that add up to the trials. A sum of tiny probabilities would be lost.
    double float32_leverage(const Data &data) const override {
        const auto is_tiny = [](double share) { return share > 0 && share < 1e-15; };
        if (data.range().has_missing && std::ranges::any_of(parameters()[0].values, is_tiny))
            return infinity;
        return 4 * std::sqrt(data.trials().most);
    }

    PackedEmission pack(const Data &, const Pivots &, bool) const override {
        PackedEmission packed{Density::multinomial, 2 * columns(), {}, {}};
        for (const double share : parameters()[0].values)
            packed.blocks.insert(packed.blocks.end(), {share, std::log(share)});
        return packed;
    }

    void add_shared_log_density(const Data &data, std::span<double> scores) const override {
        std::ranges::transform(scores, data.poisson_peaks(), scores.begin(), std::plus());
        std::ranges::transform(scores, data.trials().poisson_peaks, scores.begin(), std::minus());
    }

private:
    void check_values(const Data &data) const override { check_counts(data); }

    double observed_mass(const Data &data, Index row, Index state) const {
        double mass = 0;
        for (Index column = 0; column < columns(); ++column)
            mass += std::isnan(data.at(row, column)) ? 0 : of_state(state)[column];
        return mass;
    }
};

std::shared_ptr<const Emission> create_multinomial(const EmissionForm &form, GivenParameters &given,
                                                   bool normalise) {
    const ArrayView view = given.take("probabilities");
    return std::make_shared<Multinomial>(
        read_distributions(view, {form.states, columns_per_state(view, form.states)}, normalise));
}

std::shared_ptr<const Emission> neutral_multinomial(const EmissionForm &form, const Data &data) {
    if (data.columns() < 2)
        reject("observations has 1 column, but a multinomial model needs a column of counts for "
               "each outcome; for a column of symbols, use the categorical family");
    check_counts(data);
    const Parameter flat{"probabilities",
                         {form.states, data.columns()},
                         std::vector<double>(form.states * data.columns(), 1)};
    return std::make_shared<Multinomial>(read_distributions(flat.view(), flat.shape, true));
}

} // namespace

const Family multinomial_family{"multinomial", create_multinomial, neutral_multinomial};

} // namespace markov
