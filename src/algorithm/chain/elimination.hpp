// The long-run distribution by elimination, on the host.
#pragma once

#include "algorithm/chain/reach.hpp"
#include "base/thread_pool.hpp"

namespace markov {

struct EliminationCost {
    Index multiply_adds = 0;
    /// The most that it holds at once.
    Index bytes = 0;
};

EliminationCost elimination_cost(const Reach &reach);

/// `start` sums to 1, and `reach` is its own.
std::vector<double> long_run_by_elimination(const Transitions &transitions, const Reach &reach,
                                            std::span<const double> start, ThreadPool &pool,
                                            Progress &progress);

} // namespace markov
