// Transitions that vary in time.
#pragma once

#include "model/covariates.hpp"
#include "model/parameters.hpp"
#include "model/transitions.hpp"

#include <memory>

namespace markov {

/// The most that one work-group holds on a device.
inline constexpr Index most_varying_states = 128;

inline constexpr std::string_view slopes_name = "transition_slopes";
inline constexpr std::string_view centres_name = "covariate_centres";

/// Whether a parameter is a logit's slopes or centres, which may be any real numbers.
inline bool is_of_logit(std::string_view parameter) {
    return parameter == slopes_name || parameter == centres_name;
}

/// How the transitions into a row follow from its covariates x. Either x chooses one of several
/// matrices, or they are a multinomial logit: each row of
///
///     transitions[from][to] * exp(sum over c of slopes[c][from][to] * (x[c] - centres[c]))
///
/// divided by its sum. Either way a transition is impossible only through a zero in "transitions".
///
/// An E-step's statistics for a choice are the expected transitions under each matrix. For a logit,
/// with z a 1 followed by the standardised covariates, each pair of states has the sum of its
/// expected transitions times z, less the first entry; then the lower triangle, by rows, of the sum
/// of P(from) * P(to | from, x) * z z'.
class Variation {
public:
    /// `parameters` are checked, and as parameters() gives them.
    explicit Variation(std::vector<Parameter> parameters);

    /// "transitions", and for a logit then its slopes and centres.
    const std::vector<Parameter> &parameters() const { return parameters_; }
    bool is_logit() const { return parameters_.size() > 1; }
    Index states() const { return parameters_[0].shape.back(); }
    /// Those to choose from; 0 for a logit.
    Index matrices() const { return is_logit() ? 0 : parameters_[0].shape[0]; }
    Index covariates() const { return is_logit() ? std::ssize(centres()) : 1; }

    std::span<const double> probabilities() const { return parameters_[0].values; }
    std::span<const double> logarithms() const { return logarithms_; }
    /// Empty for a choice.
    std::span<const double> slopes() const { return of_logit(1); }
    std::span<const double> centres() const { return of_logit(2); }

    /// The mean of the matrices, or the logit's at its centres. It guides estimates only.
    std::shared_ptr<const Transitions> typical() const;
    /// One of the same form that is `matrix` whatever the covariates.
    std::shared_ptr<const Variation> resting_at(std::span<const double> matrix) const;

    /// Refuses covariates that cannot steer this, naming the first bad value.
    void check(const Covariates &given) const;

    /// The plain definition: the log-probabilities of leaving `from`, given a row of covariates.
    void log_transitions(const double *inputs, Index from, std::span<double> result) const;

    Index statistics_per_pair() const {
        return is_logit() ? covariates() + triangle(covariates() + 1) : matrices();
    }
    /// The plain definition: adds the expected transitions (from x to) into a row.
    void accumulate(const Covariates &given, Index row, std::span<const double> counts,
                    std::span<double> statistics) const;

private:
    std::span<const double> of_logit(std::size_t index) const {
        return is_logit() ? std::span(parameters_[index].values) : std::span<const double>();
    }

    std::vector<Parameter> parameters_;
    std::vector<double> logarithms_;
};

/// If `given` describes varying transitions, takes their parameters out and checks them; else null.
std::shared_ptr<const Variation> take_variation(GivenParameters &given, bool normalise);

/// Uniform transitions, for a choice of `matrices` or, if that is 0, a logit of `covariates`.
std::shared_ptr<const Variation> neutral_variation(Index states, Index matrices,
                                                   const Covariates &covariates);

} // namespace markov
