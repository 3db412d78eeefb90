// Gaussian rows with a full or tied covariance matrix.
#include "model/families/covariance.hpp"
#include "model/families/gaussian.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <numeric>

namespace markov {
namespace {

/// Refuses matrices that are not symmetric to within rounding, and makes the rest exactly so.
Parameter symmetrised(Parameter covariances) {
    const Index side = covariances.shape.back();
    auto &values = covariances.values;
    for (Index first = 0; first < std::ssize(values); first += side * side)
        for (Index row = 0; row < side; ++row)
            for (Index column = 0; column < row; ++column) {
                const Index below = first + row * side + column;
                const Index above = first + column * side + row;
                const double scale = std::sqrt(std::abs(values[first + row * (side + 1)])) *
                                     std::sqrt(std::abs(values[first + column * (side + 1)]));
                if (std::abs(values[below] - values[above]) > 1e-6 * scale)
                    reject(covariances.view().place(below), " is ", values[below], " and ",
                           covariances.view().place(above), " is ", values[above],
                           ", but a covariance must be symmetric");
                values[below] = values[above] = std::midpoint(values[below], values[above]);
            }
    return covariances;
}

class CorrelatedGaussian final : public Gaussian {
public:
    CorrelatedGaussian(Covariance kind, const Parameter &means, const Parameter &covariances)
        : Gaussian(kind, means, symmetrised(covariances)), all_columns_(columns()) {
        std::iota(all_columns_.begin(), all_columns_.end(), 0);
        complete_ = factorise(all_columns_);
    }

    void log_densities(const Data &data, Index row, std::span<double> result) const override {
        const Row seen(*this, data, row);
        for (Index state = 0; state < states(); ++state) {
            const Marginal &marginal = seen.marginal(state);
            result[state] = marginal.log_normaliser;
            for (const Index column : seen.observed) {
                const double z = seen.project(marginal.whitening, column, state);
                result[state] -= std::isnan(z) ? infinity : 0.5 * z * z; // NaN is an overflow.
            }
        }
    }

    void sample(Index state, Random &random, std::span<double> row) const override {
        const auto &factor = complete_[matrix_index(state)].factor;
        std::ranges::generate(row, [&] { return random.normal(); });
        for (Index column = columns() - 1; column >= 0; --column)
            row[column] = std::inner_product(row.begin(), row.begin() + column + 1,
                                             &factor[column * columns()], mean(state, column));
    }

    Index statistics_per_state() const override { return 1 + columns() + triangle(columns()); }

    void accumulate(const Data &data, Index row, std::span<const double> weights,
                    const Pivots &pivots, std::span<double> statistics) const override {
        const Row seen(*this, data, row);
        std::vector<double> deviations(columns());
        for (Index state = 0; state < states() && !seen.observed.empty(); ++state) {
            const Marginal &marginal = seen.marginal(state);
            double *sum = &statistics[state * statistics_per_state()];
            double *products = sum + 1 + columns();
            sum[0] += weights[state];
            for (Index a = 0; a < columns(); ++a) {
                deviations[a] = std::isnan(seen.values[a])
                                    ? mean(state, a) - pivot(pivots, state, a) +
                                          seen.project(marginal.regression, a, state)
                                    : seen.values[a] - pivot(pivots, state, a);
                sum[1 + a] += weights[state] * deviations[a];
                for (Index b = 0; b <= a; ++b)
                    *products++ += weights[state] * deviations[a] * deviations[b] +
                                   weights[state] * marginal.residual[a * columns() + b];
            }
        }
    }

    EmissionUpdate maximise(const Data &data, std::span<const double> statistics,
                            const Pivots &pivots, const UpdateRules &rules) const override {
        const Index side = columns();
        Parameter means = parameters()[0];
        Parameter covariances = parameters()[1];
        const GaussianPriors priors(rules.priors);
        std::vector<double> weights(complete_.size());
        std::vector<double> scatter(covariances.values.size());
        std::vector<double> miss(side);
        EmissionUpdate update;
        for (Index state = 0; state < states(); ++state) {
            const double *sum = &statistics[state * statistics_per_state()];
            const double weight = sum[0] >= least_usable_weight ? sum[0] : 0;
            const double pull = priors.means_weight[state];
            for (Index a = 0; a < side && weight + pull > 0 && !rules.fixed.contains(means.name);
                 ++a) {
                const double centre = pivot(pivots, state, a);
                const double imagined = pull * (priors.means[state * side + a] - centre);
                means.values[state * side + a] =
                    centre + ((weight > 0 ? sum[1 + a] : 0) + imagined) / (weight + pull);
            }
            update.unused_states += weight > 0 ? 0 : 1;
            weights[matrix_index(state)] += weight;
            for (Index a = 0; a < side && weight > 0; ++a) {
                const double shift = sum[1 + a] / weight;
                miss[a] = shift - (means.values[state * side + a] - pivot(pivots, state, a));
                for (Index b = 0; b <= a; ++b)
                    scatter[(matrix_index(state) * side + a) * side + b] +=
                        sum[1 + side + triangle(a) + b] - shift * sum[1 + b] +
                        weight * miss[a] * miss[b];
            }
        }
        std::ranges::transform(scatter, priors.scatter_matrices(means, covariances),
                               scatter.begin(), std::plus());
        for (Index index = 0; index < std::ssize(weights); ++index) {
            weights[index] += priors.scatter_weight[index];
            if (weights[index] < least_usable_weight || rules.fixed.contains(covariances.name))
                continue;
            const auto matrix =
                std::span(covariances.values).subspan(index * side * side, side * side);
            const auto old = std::span(parameters()[1].values).subspan(index * side * side);
            const auto best = std::span(scatter).subspan(index * side * side, side * side);
            bool is_floored = false;
            bool is_old_allowed = true;
            for (Index a = 0; a < side; ++a) {
                for (Index b = 0; b <= a; ++b)
                    matrix[a * side + b] = matrix[b * side + a] = best[b * side + a] =
                        best[a * side + b] /= weights[index];
                const double floor = variance_floor(data, rules, a);
                is_floored = is_floored || matrix[a * side + a] < floor;
                is_old_allowed = is_old_allowed && old[a * side + a] >= floor;
                matrix[a * side + a] = std::max(matrix[a * side + a], floor);
            }
            const bool is_ridged = add_ridge_if_singular(matrix, side);
            update.floored_states += is_floored ? sharers() : 0;
            update.ridged_states += is_ridged ? sharers() : 0;
            // With correlations, a raised diagonal is not the best matrix that the floor allows.
            if (is_floored && !is_ridged && is_old_allowed && explains_better(index, matrix, best))
                std::ranges::copy(old.first(matrix.size()), matrix.begin());
        }
        update.emission = make_correlated_gaussian(kind(), means, covariances);
        return update;
    }

    void check_priors(const Priors &priors) const override {
        GaussianPriors(priors).check_matrices(parameters()[1]);
    }

    double log_prior(const Priors &given) const override {
        const GaussianPriors priors(given);
        const auto scatter = priors.scatter_matrices(parameters()[0], parameters()[1]);
        const Index area = columns() * columns();
        double total = 0;
        for (Index index = 0; index < std::ssize(complete_); ++index)
            total +=
                priors.scatter_weight[index] * complete_[index].log_normaliser -
                0.5 * whitened_trace(complete_[index],
                                     std::span(scatter).subspan(index * area, area), columns());
        return total;
    }

    bool uses_patterns(const Data &data) const override { return data.range().has_missing; }

    PackedEmission pack(const Data &data, const Pivots &pivots, bool for_float32) const override {
        PackedEmission packed{Density::full_gaussian, 0, {}, centres(for_float32)};
        if (uses_patterns(data))
            for (const auto &observed : data.patterns().observed_columns())
                pack_pattern(observed, factorise(observed), pivots, true, packed);
        else
            pack_pattern(all_columns_, complete_, pivots, false, packed);
        return packed;
    }

private:
    using SharedMarginals = std::shared_ptr<const std::vector<Marginal>>;

    /// One row of data, and the distributions of the columns that it has.
    struct Row {
        Row(const CorrelatedGaussian &emission, const Data &data, Index row) : owner(emission) {
            for (Index column = 0; column < owner.columns(); ++column) {
                values.push_back(data.at(row, column));
                if (!std::isnan(values.back()))
                    observed.push_back(column);
            }
            if (observed.size() < values.size())
                partial = owner.remembered_marginals(observed);
        }

        const Marginal &marginal(Index state) const {
            return (partial ? *partial : owner.complete_)[owner.matrix_index(state)];
        }

        /// A row of `matrix` times the observed deviations from the state's mean.
        double project(const std::vector<double> &matrix, Index row, Index state) const {
            double sum = 0;
            for (const Index column : observed)
                sum += matrix[row * owner.columns() + column] *
                       (values[column] - owner.mean(state, column));
            return sum;
        }

        const CorrelatedGaussian &owner;
        std::vector<double> values;
        std::vector<Index> observed;
        SharedMarginals partial;
    };

    Index matrix_index(Index state) const {
        return kind() == Covariance::tied ? state / sharers() : state;
    }

    /// Whether rows of this `spread` are likelier under matrix `index` than under `other`.
    bool explains_better(Index index, std::span<const double> other,
                         std::span<const double> spread) const {
        const auto mean_log_density = [&](const Marginal &marginal) {
            return marginal.log_normaliser - 0.5 * whitened_trace(marginal, spread, columns());
        };
        const auto rival = marginalise(other, columns(), all_columns_);
        // Rounding must not choose between two that tie.
        return rival && mean_log_density(complete_[index]) > mean_log_density(*rival) + 1e-12;
    }

    std::vector<Marginal> factorise(const std::vector<Index> &observed) const {
        const std::span all(parameters()[1].values);
        const Index area = columns() * columns();
        std::vector<Marginal> marginals;
        for (Index index = 0; index * area < std::ssize(all); ++index) {
            auto marginal = marginalise(all.subspan(index * area, area), columns(), observed);
            if (!marginal)
                reject("covariances", place_of_matrix(parameters()[1].shape, index),
                       " is not positive definite");
            marginals.push_back(std::move(*marginal));
        }
        return marginals;
    }

    /// Rows repeat a few patterns of missing values, and factorising costs more than a row.
    SharedMarginals remembered_marginals(const std::vector<Index> &observed) const {
        constexpr std::size_t most_patterns = 64;
        const std::lock_guard lock(mutex_);
        if (const auto found = partial_.find(observed); found != partial_.end())
            return found->second;
        auto marginals = std::make_shared<const std::vector<Marginal>>(factorise(observed));
        if (partial_.size() < most_patterns)
            partial_.emplace(observed, marginals);
        return marginals;
    }

    void pack_pattern(const std::vector<Index> &observed, const std::vector<Marginal> &marginals,
                      const Pivots &pivots, bool with_imputation, PackedEmission &packed) const {
        auto &blocks = packed.blocks;
        const auto append_triangle = [&](const std::vector<double> &matrix, double scale) {
            for (Index a = 0; a < columns(); ++a)
                for (Index b = 0; b <= a; ++b)
                    blocks.push_back(matrix[a * columns() + b] * scale);
        };
        double shared = 0;
        for (const Index column : observed)
            shared += shared_log_normaliser(column);
        for (Index state = 0; state < states(); ++state) {
            const Marginal &marginal = marginals[matrix_index(state)];
            const auto begin = std::ssize(blocks);
            blocks.push_back(marginal.log_normaliser - shared);
            for (const Index column : all_columns_)
                blocks.push_back(mean(state, column) - packed.centres[column]);
            for (const Index column : all_columns_)
                blocks.push_back(pivot(pivots, state, column) - packed.centres[column]);
            append_triangle(marginal.whitening, 1 / std::numbers::sqrt2);
            if (with_imputation) {
                blocks.push_back(observed.empty() ? 0 : 1);
                blocks.insert(blocks.end(), marginal.regression.begin(), marginal.regression.end());
                append_triangle(marginal.residual, 1);
            }
            packed.stride = std::ssize(blocks) - begin;
        }
    }

    double variance(Index state, Index column) const override {
        return parameters()[1]
            .values[(matrix_index(state) * columns() + column) * columns() + column];
    }

    double sensitivity(Index state, Index column) const override {
        double length = 0;
        for (Index row = column; row < columns(); ++row)
            length = std::hypot(length,
                                complete_[matrix_index(state)].whitening[row * columns() + column]);
        return length;
    }

    Sums sums(std::span<const double> statistics, Index state, Index column) const override {
        const double *sum = &statistics[state * statistics_per_state()];
        return {sum[0], sum[1 + column], sum[1 + columns() + triangle(column) + column]};
    }

    std::vector<Index> all_columns_;
    /// For rows with nothing missing: one for each covariance matrix.
    std::vector<Marginal> complete_;
    mutable std::mutex mutex_;
    mutable std::map<std::vector<Index>, SharedMarginals> partial_;
};

} // namespace

std::shared_ptr<const Emission> make_correlated_gaussian(Covariance kind, const Parameter &means,
                                                         const Parameter &covariances) {
    return std::make_shared<CorrelatedGaussian>(kind, means, covariances);
}

} // namespace markov
