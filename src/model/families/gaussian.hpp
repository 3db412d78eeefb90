// What the two kinds of Gaussian share. Diagonal and spherical covariances, and any covariance of
// one column, are IndependentGaussian; the rest are CorrelatedGaussian.
#pragma once

#include "model/families/families.hpp"
#include "model/families/gaussian_priors.hpp"

namespace markov {

enum class Covariance { full, diag, spherical, tied };

/// Empty means full.
Covariance parse_covariance(std::string_view name);
bool holds_matrices(Covariance kind);
Shape covariance_shape(Covariance kind, Index states, Index columns);
void check_finite(const Data &data);

class Gaussian : public Emission {
public:
    std::string_view family() const override { return gaussian_family.name; }
    std::string_view covariance() const override;
    double cdf(Index state, Index column, double value) const override;
    double survival(Index state, Index column, double value) const override;
    double mean(Index state, Index column) const final {
        return parameters()[0].values[state * columns() + column];
    }
    double location(Index state) const override { return mean(state, 0); }
    double width(Index state, Index column) const override {
        return 1 / sensitivity(state, column);
    }
    std::vector<double> units(std::string_view parameter) const override;
    Pivots better_pivots(std::span<const double> statistics, const Pivots &pivots) const override;
    std::vector<PriorForm> prior_forms() const override;
    double float32_leverage(const Data &data) const override;
    void add_shared_log_density(const Data &data, std::span<double> scores) const override;

protected:
    /// One column's statistics in one state.
    struct Sums {
        double weight;
        double first;
        double second;
    };

    Gaussian(Covariance kind, const Parameter &means, const Parameter &covariances);

    Covariance kind() const { return kind_; }
    /// The successive states that have one covariance.
    Index sharers() const { return sharers_; }
    /// Pivots are laid out as the means are, and are the means by default.
    double pivot(const Pivots &pivots, Index state, Index column) const {
        return pivots.empty() ? mean(state, column) : pivots[state * columns() + column];
    }

    /// The part of a column's log-normaliser that the kernels leave out, so that what they round
    /// does not depend on the data's units.
    double shared_log_normaliser(Index column) const;
    /// Zeros for float64, where centring would only cost the states far from the centre digits.
    std::vector<double> centres(bool for_float32) const;
    static double variance_floor(const Data &data, const UpdateRules &rules, Index column);

    virtual double variance(Index state, Index column) const = 0;
    /// The most that the whitened deviation moves for a unit change in the column.
    virtual double sensitivity(Index state, Index column) const = 0;
    virtual Sums sums(std::span<const double> statistics, Index state, Index column) const = 0;

private:
    void check_values(const Data &data) const override;

    Covariance kind_;
    Index sharers_;
};

/// The covariances may have any shape that ends as their kind's does. Several tied ones each serve
/// an equal run of states.
std::shared_ptr<const Emission> make_gaussian(Covariance kind, const Parameter &means,
                                              Parameter covariances);
std::shared_ptr<const Emission> make_independent_gaussian(Covariance kind, const Parameter &means,
                                                          const Parameter &covariances);
std::shared_ptr<const Emission> make_correlated_gaussian(Covariance kind, const Parameter &means,
                                                         const Parameter &covariances);

} // namespace markov
