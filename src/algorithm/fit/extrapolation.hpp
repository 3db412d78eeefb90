// SQUAREM (Varadhan and Roland, 2008): a guess at where successive EM rounds are heading.
#pragma once

#include "model/hmm.hpp"

namespace markov {

/// The curve through three successive models. Probabilities and rates move on a log scale, so that
/// they stay positive, and lengths are measured in standard errors, so that units do not matter.
class Extrapolation {
public:
    /// `third` must outlive this object.
    Extrapolation(const Hmm &first, const Hmm &second, const Hmm &third);

    /// The stride that would reach the limit if the rounds converged at one linear rate.
    double stride() const { return std::sqrt(squared_step_ / squared_bend_); }

    /// The model at `stride`, where 1 gives the third. Refuses one that is not valid.
    Hmm at(double stride, double least_probability) const;

private:
    struct Curve {
        Parameter end;
        bool is_logarithmic;
        /// For each entry: the second round's change, and by how much it exceeds the first's.
        std::vector<double> steps;
        std::vector<double> bends;
    };

    const Hmm &third_;
    std::vector<Curve> curves_;
    double squared_step_ = 0;
    double squared_bend_ = 0;
};

} // namespace markov
