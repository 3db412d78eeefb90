// What the families of counts and of distributions over a finite set share.
#pragma once

#include "model/emission.hpp"

#include <functional>

namespace markov {

/// float64 holds every integer up to here.
inline constexpr double largest_count = 0x1p53;

/// The M-step of a parameter with a distribution for each state, from counts_of(state) and the
/// prior of the parameter's name. Returns the states that have no counts of their own.
Index update_distributions(const std::function<std::span<const double>(Index)> &counts_of,
                           const UpdateRules &rules, Parameter &distributions);

/// A family whose one parameter is a distribution for each state, and whose statistics are the
/// counts of its outcomes.
class OutcomeEmission : public Emission {
public:
    Index statistics_per_state() const override { return outcomes(); }
    std::vector<PriorForm> prior_forms() const override;
    double log_prior(const Priors &priors) const override;

protected:
    OutcomeEmission(const Parameter &probabilities, Index columns)
        : Emission(probabilities.shape[0], columns, {probabilities}) {}

    Index outcomes() const { return parameters()[0].shape[1]; }

    std::span<const double> of_state(Index state) const {
        return std::span(parameters()[0].values).subspan(state * outcomes(), outcomes());
    }

    /// The M-step of the derived class.
    template <class Derived>
    EmissionUpdate maximised(std::span<const double> statistics, const UpdateRules &rules) const {
        Parameter next = parameters()[0];
        const Index unused_states = update_distributions(
            [&](Index state) { return statistics.subspan(state * outcomes(), outcomes()); }, rules,
            next);
        return {std::make_shared<Derived>(next), unused_states};
    }
};

/// Refuses data that is not whole numbers from 0 to 2^53.
void check_counts(const Data &data);

} // namespace markov
