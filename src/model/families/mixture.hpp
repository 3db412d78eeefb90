#pragma once

#include "model/families/families.hpp"

namespace markov {

/// Each state draws one of its Gaussian components, and then a row from it. The components of all
/// states are the states of one Gaussian emission, which does the work on means and covariances.
class Mixture final : public Emission {
public:
    Mixture(const Parameter &weights, std::shared_ptr<const Emission> parts);

    /// Its state `state * components() + component` is that component.
    const Emission &parts() const { return *parts_; }
    double weight(Index part) const { return parameters()[0].values[part]; }
    /// A mixture like this one, of other parts, with weights in proportion to `sizes`.
    std::shared_ptr<const Emission> with_parts(std::shared_ptr<const Emission> parts,
                                               std::span<const double> sizes) const;
    /// The same mixture with each state's components in order of their first mean, unless the
    /// priors prefer them as they are.
    std::shared_ptr<const Emission> in_stable_order(const Priors &priors) const;

    std::string_view family() const override { return mixture_family.name; }
    std::string_view covariance() const override { return parts_->covariance(); }
    Index components() const override { return components_; }

    void log_densities(const Data &data, Index row, std::span<double> result) const override;
    void sample(Index state, Random &random, std::span<double> row) const override;
    double cdf(Index state, Index column, double value) const override;
    double survival(Index state, Index column, double value) const override;
    double mean(Index state, Index column) const override;
    double location(Index state) const override { return mean(state, 0); }
    std::vector<double> units(std::string_view parameter) const override {
        return parts_->units(parameter);
    }

    Index statistics_per_state() const override {
        return components_ * (parts_->statistics_per_state() + 1);
    }
    void accumulate(const Data &data, Index row, std::span<const double> weights,
                    const Pivots &pivots, std::span<double> statistics) const override;
    Pivots better_pivots(std::span<const double> statistics, const Pivots &pivots) const override {
        return parts_->better_pivots(statistics_of_parts(statistics), pivots);
    }
    EmissionUpdate maximise(const Data &data, std::span<const double> statistics,
                            const Pivots &pivots, const UpdateRules &rules) const override;

    std::vector<PriorForm> prior_forms() const override;
    void check_priors(const Priors &priors) const override { parts_->check_priors(priors); }
    double log_prior(const Priors &priors) const override;

    double float32_leverage(const Data &data) const override {
        return parts_->float32_leverage(data);
    }
    bool uses_patterns(const Data &data) const override { return parts_->uses_patterns(data); }
    PackedEmission pack(const Data &data, const Pivots &pivots, bool for_float32) const override;
    void add_shared_log_density(const Data &data, std::span<double> scores) const override {
        parts_->add_shared_log_density(data, scores);
    }

private:
    void check_values(const Data &data) const override { parts_->check(data); }

    /// Each part's log-density plus its log-weight; empty if the row is wholly missing.
    std::vector<double> weighted_log_densities(const Data &data, Index row) const;
    std::vector<double> statistics_of_parts(std::span<const double> statistics) const;

    /// The mean of value_of(part) over a state's components.
    template <class Value>
    double average(Index state, const Value &value_of) const {
        double total = 0;
        for (Index part = state * components_; part < (state + 1) * components_; ++part)
            total += weight(part) * value_of(part);
        return total;
    }

    Index components_;
    std::shared_ptr<const Emission> parts_;
    std::vector<double> log_weights_;
    /// Of each state's weights.
    std::vector<double> running_totals_;
};

/// Null for any other family.
inline const Mixture *as_mixture(const Emission &emission) {
    return dynamic_cast<const Mixture *>(&emission);
}

} // namespace markov
