#pragma once

#include "algorithm/predict/row_window.hpp"

namespace markov {

/// One column's density when the others are missing, and the integrals of it that families do not
/// give. The emission must have no lags.
class ColumnDensity {
public:
    ColumnDensity(const Emission &emission, Index column);

    /// -inf outside the family's values.
    double log_density(Index state, double value);

    /// The log-probability beyond `value`, upwards (1) or downwards (-1), and half that of a
    /// discrete value itself. It is for tails so far out that a distribution function underflows.
    double log_far_tail(Index state, double value, double direction);

    /// For an angle: the length of the mean of its unit vector.
    double resultant_length(Index state);

private:
    /// These two give the tail over the density at `value`.
    double relative_sum(Index state, double value, double direction);
    double relative_integral(Index state, double value, double direction);

    const Emission &emission_;
    Index column_;
    RowWindow window_;
    /// Of the value in the window.
    std::vector<double> densities_;
};

} // namespace markov
