#pragma once

#include "base/thread_pool.hpp"
#include "model/transitions.hpp"

namespace markov {

/// What one step does to some weights x.
struct Flow {
    /// Inflow less outflow, x P - x, for each state.
    std::vector<double> net;
    /// A bound on the L1 rounding error of `net`.
    double rounding = 0;
};

/// Leaves out what stays in place, so that a leaving probability of 1e-17 still counts.
Flow measure_flow(const Transitions &transitions, std::span<const double> weights, ThreadPool &pool,
                  Progress &progress);

} // namespace markov
