#pragma once

#include "algorithm/predict/column_density.hpp"
#include "algorithm/predict/ranged.hpp"

namespace markov {

class Regression;

/// The distribution of one column of a row, given the probabilities of its states. One thread's.
class Predictive {
public:
    /// Of a regression's columns, only the first has one.
    Predictive(const Emission &emission, Index column);

    /// Refuses a family whose columns have no distribution of their own, saying that it has no
    /// `purpose`.
    static void require_support(const Emission &emission, std::string_view purpose);

    /// `weights` sum to 1, and must stay as they are. `terms` are what a regression's mean depends
    /// on, as Regression::expected() takes them; other families ignore them.
    void condition_on(std::span<const Ranged> weights, std::span<const double> terms);

    /// For an angle, the mean direction. NaN if there is none.
    double mean();
    /// The least value at which the distribution function reaches `level`.
    double quantile(double level) const;
    /// The standard normal quantile of the distribution function, or of the middle of its jump.
    double normal_score(double value);

private:
    enum class Side { lower, upper };

    /// Of one state, up to and including `value`, or above it.
    double tail(Index state, double value, Side side) const;
    double middle_tail(Index state, double value, Side side) const;
    double log_middle_tail(double value, Side side);
    double mean_direction();

    /// The sum over the possible states of their weights times term(state).
    template <class Term>
    double average(const Term &term) const;

    const Regression *regression_;
    /// The distribution of the value less its state's shift.
    const Emission &emission_;
    Index column_;
    Support support_;
    ColumnDensity density_;
    std::span<const Ranged> weights_;
    std::vector<double> shifts_;
    /// For an angle, once needed.
    std::vector<double> resultant_lengths_;
};

} // namespace markov
