// Gaussian columns that are independent given the state.
#include "model/families/gaussian.hpp"

#include <algorithm>
#include <numbers>

namespace markov {
namespace {

class IndependentGaussian final : public Gaussian {
public:
    IndependentGaussian(Covariance kind, const Parameter &means, const Parameter &covariances)
        : Gaussian(kind, means, covariances) {
        for (Index position = 0; position < std::ssize(covariances.values); ++position)
            if (!(covariances.values[position] > 0))
                reject(covariances.view().place(position), " is ", covariances.values[position],
                       ", but a variance must be positive");
        for (Index state = 0; state < states(); ++state)
            for (Index column = 0; column < columns(); ++column) {
                const double deviation = std::sqrt(variance(state, column));
                spreads_.push_back(
                    {deviation, std::log(std::sqrt(2 * std::numbers::pi) * deviation)});
            }
    }

    void log_densities(const Data &data, Index row, std::span<double> result) const override {
        std::ranges::fill(result, 0);
        for (Index column = 0; column < columns(); ++column) {
            const double value = data.at(row, column);
            for (Index state = 0; state < states() && !std::isnan(value); ++state) {
                const Spread &spread = spreads_[state * columns() + column];
                const double z = (value - mean(state, column)) / spread.deviation;
                result[state] -= 0.5 * z * z + spread.log_divisor;
            }
        }
    }

    void sample(Index state, Random &random, std::span<double> row) const override {
        for (Index column = 0; column < columns(); ++column)
            row[column] =
                mean(state, column) + std::sqrt(variance(state, column)) * random.normal();
    }

    Index statistics_per_state() const override { return 3 * columns(); }

    void accumulate(const Data &data, Index row, std::span<const double> weights,
                    const Pivots &pivots, std::span<double> statistics) const override {
        for (Index column = 0; column < columns(); ++column) {
            const double value = data.at(row, column);
            for (Index state = 0; state < states() && !std::isnan(value); ++state) {
                const double deviation = value - pivot(pivots, state, column);
                double *sum = &statistics[3 * (state * columns() + column)];
                sum[0] += weights[state];
                sum[1] += weights[state] * deviation;
                sum[2] += weights[state] * deviation * deviation;
            }
        }
    }

    EmissionUpdate maximise(const Data &data, std::span<const double> statistics,
                            const Pivots &pivots, const UpdateRules &rules) const override {
        Parameter means = parameters()[0];
        Parameter variances = parameters()[1];
        const GaussianPriors priors(rules.priors);
        std::vector<Pool> pools(variances.values.size());
        EmissionUpdate update;
        for (Index state = 0; state < states(); ++state) {
            bool is_used = false;
            for (Index column = 0; column < columns(); ++column) {
                const Index entry = state * columns() + column;
                const Sums real = sums(statistics, state, column);
                const Sums sum = real.weight >= least_usable_weight ? real : Sums{};
                is_used = is_used || sum.weight > 0;
                const double centre = pivot(pivots, state, column);
                const double pull = priors.means_weight[entry];
                double &new_mean = means.values[entry];
                if (sum.weight + pull > 0 && !rules.fixed.contains(means.name))
                    new_mean = centre + (sum.first + pull * (priors.means[entry] - centre)) /
                                            (sum.weight + pull);
                const double shift = sum.weight > 0 ? sum.first / sum.weight : 0;
                const double miss = shift - (new_mean - centre);
                const Pool imagined = imagined_pool(priors, state, column, new_mean);
                Pool &pool = pools[variance_index(state, column)];
                pool.weight += sum.weight + imagined.weight;
                pool.scatter +=
                    sum.second - shift * sum.first + sum.weight * miss * miss + imagined.scatter;
                if (sum.weight + imagined.weight > 0)
                    pool.floor = std::min(pool.floor, variance_floor(data, rules, column));
            }
            update.unused_states += is_used ? 0 : 1;
        }
        for (Index state = 0; state < states() && !rules.fixed.contains(variances.name); ++state) {
            bool is_floored = false;
            for (Index column = 0; column < columns(); ++column) {
                const Pool &pool = pools[variance_index(state, column)];
                if (pool.weight < least_usable_weight)
                    continue;
                is_floored = is_floored || pool.scatter / pool.weight < pool.floor;
                variances.values[variance_index(state, column)] =
                    std::max(pool.scatter / pool.weight, pool.floor);
            }
            update.floored_states += is_floored ? 1 : 0;
        }
        update.emission = make_independent_gaussian(kind(), means, variances);
        return update;
    }

    double log_prior(const Priors &given) const override {
        const GaussianPriors priors(given);
        double total = 0;
        for (Index state = 0; state < states(); ++state)
            for (Index column = 0; column < columns(); ++column) {
                const Pool pool = imagined_pool(priors, state, column, mean(state, column));
                total += pool.weight * std::log(variance(state, column)) +
                         pool.scatter / variance(state, column);
            }
        return -0.5 * total;
    }

    PackedEmission pack(const Data &, const Pivots &pivots, bool for_float32) const override {
        PackedEmission packed{Density::diagonal_gaussian, 4 * columns(),
                              std::vector<double>(4 * columns() * states()), centres(for_float32)};
        for (Index column = 0; column < columns(); ++column) {
            const double shared = shared_log_normaliser(column);
            for (Index state = 0; state < states(); ++state) {
                const double deviation = std::sqrt(variance(state, column));
                double *block = &packed.blocks[4 * (state * columns() + column)];
                block[0] = mean(state, column) - packed.centres[column];
                block[1] = 1 / (std::numbers::sqrt2 * deviation);
                block[2] = -std::log(std::sqrt(2 * std::numbers::pi) * deviation) - shared;
                block[3] = pivot(pivots, state, column) - packed.centres[column];
            }
        }
        return packed;
    }

private:
    struct Spread {
        double deviation;
        double log_divisor;
    };

    /// The evidence for one variance, from all the states and columns that share it.
    struct Pool {
        double weight = 0;
        double scatter = 0;
        double floor = infinity;
    };

    /// What the priors say of a variance if its mean is `at`. A tied one's prior counts once.
    Pool imagined_pool(const GaussianPriors &priors, Index state, Index column, double at) const {
        const Index entry = state * columns() + column;
        const double distance = at - priors.means[entry];
        const double of_mean = priors.means_weight[entry] * distance * distance;
        if (state % sharers() > 0)
            return {0, of_mean};
        const Index owner = state / sharers();
        return {priors.scatter_weight[owner], priors.scatter[owner * columns() + column] + of_mean};
    }

    Index variance_index(Index state, Index column) const {
        if (kind() == Covariance::tied)
            return state / sharers();
        return kind() == Covariance::spherical ? state : state * columns() + column;
    }

    double variance(Index state, Index column) const override {
        return parameters()[1].values[variance_index(state, column)];
    }

    double sensitivity(Index state, Index column) const override {
        return 1 / std::sqrt(variance(state, column));
    }

    Sums sums(std::span<const double> statistics, Index state, Index column) const override {
        const double *sum = &statistics[3 * (state * columns() + column)];
        return {sum[0], sum[1], sum[2]};
    }

    /// For each state and column. A stream would spend a third of its time working these out.
    std::vector<Spread> spreads_;
};

} // namespace

std::shared_ptr<const Emission> make_independent_gaussian(Covariance kind, const Parameter &means,
                                                          const Parameter &covariances) {
    return std::make_shared<IndependentGaussian>(kind, means, covariances);
}

} // namespace markov
