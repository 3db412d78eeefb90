// The long-run distribution from products on a back end, in float64.
#pragma once

#include "algorithm/chain/reach.hpp"
#include "backend/backend.hpp"

namespace markov {

struct Iterated {
    std::vector<double> distribution;
    /// Of the L1 error; infinite if there is none.
    double error_estimate = infinity;
    Index products = 0;
    Trace trace;
};

/// `start` sums to 1, and `reach` is its own. The result is a distribution even when the estimate
/// misses the tolerance.
Iterated long_run_by_iteration(const Context &context, const Resident<Transitions> &chain,
                               const Reach &reach, std::span<const double> start, double tolerance,
                               Index most_products);

} // namespace markov
