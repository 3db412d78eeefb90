// The stationary distribution of an irreducible chain by iteration, in float64, and its error.
#pragma once

#include "backend/backend.hpp"

namespace markov {

/// The most that a faint state's weight can be, as long as the chain soon leaves those states.
inline constexpr double faint_weight = 1e-200;

struct Balanced {
    /// Positive, with a sum of 1.
    std::vector<double> weights;
    /// Estimated, for each weight but the faint ones. Infinite if there is no estimate.
    double relative_error = infinity;
    /// The states that only flows near underflow lead to, in ascending order.
    std::vector<Index> faint = {};
    Index products = 0;
    Trace trace = {};
};

/// Aims at a relative error of `tolerance`. `chain` has two or more states, none of which stays
/// with a probability near 1.
Balanced balance(const Context &context, const Resident<Transitions> &chain, double tolerance,
                 Index most_products);

} // namespace markov
