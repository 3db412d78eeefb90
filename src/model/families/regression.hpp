#pragma once

#include "model/families/families.hpp"

namespace markov {

/// A Gaussian response, the first column, whose mean is linear in the other columns and in its own
/// earlier values. A row that lacks any of these says nothing of the state.
///
/// A *term* is a column of Data::with_lags(). A state's *line* has an entry for each: the intercept
/// in place of the response's, and then the coefficients.
class Regression final : public Emission {
public:
    /// `noise` is a Gaussian of one column with means of zero, whose covariances are "variances".
    /// `spreads` holds the units() of the lines over the noise's deviation, or is empty.
    Regression(std::vector<double> lines, Index regressors, std::shared_ptr<const Emission> noise,
               std::vector<double> spreads = {});

    /// The mean response, given the regressors and then the earlier responses, the latest first.
    double expected(Index state, std::span<const double> given) const;
    /// The distribution of the response less expected().
    const Emission &noise() const { return *noise_; }
    std::span<const double> line(Index state) const {
        return std::span(lines_).subspan(state * terms_, terms_);
    }
    /// A row's response, and then what expected() takes. Empty if any is missing.
    std::vector<double> terms_of(const Data &data, Index row) const;

    std::string_view family() const override { return regression_family.name; }
    std::string_view covariance() const override { return noise_->covariance(); }
    Index regressors() const override { return columns() - 1; }
    Index lags() const override { return terms_ - columns(); }
    Index scored_rows(const Data &data) const override;

    void log_densities(const Data &data, Index row, std::span<double> result) const override;
    void sample(Index state, Random &random, std::span<double> row) const override;
    void sample_given(Index state, Random &random, std::span<const double> given,
                      std::span<double> row) const override;
    std::vector<double> coordinates(const Data &data) const override;
    double location(Index state) const override { return line(state)[0]; }
    double width(Index state, Index column) const override {
        return column == 0 ? noise_->width(state, 0) : 1;
    }
    std::vector<double> units(std::string_view parameter) const override;

    Index statistics_per_state() const override { return 1 + terms_ + triangle(terms_); }
    void accumulate(const Data &data, Index row, std::span<const double> weights,
                    const Pivots &pivots, std::span<double> statistics) const override;
    Pivots better_pivots(std::span<const double> statistics, const Pivots &pivots) const override;
    EmissionUpdate maximise(const Data &data, std::span<const double> statistics,
                            const Pivots &pivots, const UpdateRules &rules) const override;

    std::vector<PriorForm> prior_forms() const override;
    double log_prior(const Priors &priors) const override { return noise_->log_prior(priors); }

    double float32_leverage(const Data &data) const override;
    bool packs_for(const Data &) const override { return true; }
    PackedEmission pack(const Data &data, const Pivots &pivots, bool for_float32) const override;
    void add_shared_log_density(const Data &data, std::span<double> scores) const override;

private:
    /// What one state's statistics are gathered about.
    struct Origin {
        /// The residuals are those of this line.
        std::vector<double> line;
        /// For each term but the response.
        std::vector<double> centres;
    };

    void check_values(const Data &data) const override;

    /// The column of the data whose values a term holds.
    Index column_of(Index term) const { return term < columns() ? term : 0; }
    std::string_view parameter_of(Index term) const;
    std::vector<double> means_of_terms(const Data &data) const;
    Index scored_rows(const Data &data, Index sequence) const;
    /// The part of the log-normaliser that the kernels leave out.
    double shared_log_normaliser() const;

    /// Pivots hold two offsets for each state and term. First come those from the state's own line,
    /// whose intercept is taken at the terms' `means`; then those from the means.
    Origin origin_of(Index state, std::span<const double> means, const Pivots &pivots) const;

    Index terms_;
    std::vector<double> lines_;
    std::shared_ptr<const Emission> noise_;
    std::vector<double> spreads_;
};

/// Null for any other family.
inline const Regression *as_regression(const Emission &emission) {
    return dynamic_cast<const Regression *>(&emission);
}

/// A line's value at some `given` terms, all but the response. It is wide, since an intercept may
/// cancel the rest.
long double value_of_line(std::span<const double> line, std::span<const double> given);

} // namespace markov
