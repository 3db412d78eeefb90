// The steps of the recursion, one at a time on the host, over probabilities of any size.
#pragma once

#include "backend/resident.hpp"
#include "model/hmm.hpp"

#include <cmath>
#include <span>
#include <vector>

namespace markov {

/// A probability that cannot underflow. From `least_plain` up it is itself, and below that it is
/// its logarithm, which is negative. Only an exact zero is 0. So a step pays for logarithms only in
/// the states that are far behind.
using Ranged = double;

inline constexpr double least_plain = 1e-140;

/// A plain sum leaves out the terms that are held as logarithms. From here up they would not show.
inline constexpr double least_plain_sum = 1e20 * least_plain;

inline Ranged from_logarithm(double value) {
    constexpr double log_least_plain = -322.36;
    return value >= log_least_plain ? std::exp(value) : value == -infinity ? 0 : value;
}

inline double plain(Ranged value) {
    return value < 0 ? std::exp(value) : value;
}

inline double logarithm(Ranged value) {
    return value < 0 ? value : std::log(value);
}

std::vector<Ranged> to_ranged(std::vector<double> probabilities);

/// log_sum_exp() of terms that come one at a time.
class LogSum {
public:
    void add(double term) {
        if (term > peak_) {
            sum_ = sum_ * std::exp(peak_ - term) + 1;
            peak_ = term;
        } else if (term > -infinity) {
            sum_ += std::exp(term - peak_);
        }
    }

    double value() const { return peak_ + std::log(sum_); }

private:
    double peak_ = -infinity;
    double sum_ = 0;
};

/// Multiplies `prior` by the exponentials of `logs` and normalises, into another vector. Returns
/// the logarithm of what was divided out: -inf, with `posterior` undefined, if nothing is left.
double observe(std::span<const Ranged> prior, std::span<const double> logs,
               std::span<Ranged> posterior);

/// The positive entries of a transition matrix, to carry vectors one step in time.
class RangedStep {
public:
    enum class Direction { forward, backward };

    RangedStep(const Transitions &transitions, Direction direction);

    /// The one that a model keeps.
    static std::shared_ptr<const RangedStep> of(const Resident<Hmm> &model, Direction direction);

    /// Forward it is `given` times the matrix, and backward the matrix times `given`.
    void apply(std::span<const Ranged> given, std::span<Ranged> result) const;

private:
    Ranged sum_in_logarithms(Index state, std::span<const Ranged> given) const;

    /// Where the terms of each state's result begin, and then their count.
    std::vector<Index> starts_;
    std::vector<std::int32_t> sources_;
    std::vector<double> factors_;
};

} // namespace markov
