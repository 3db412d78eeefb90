// The elimination of Grassmann, Taksar and Heyman. It removes states one by one, sending their
// inflow on to where they lead. It never reads the diagonal and never subtracts, so a small
// probability is as accurate as a large one.
#pragma once

#include "base/thread_pool.hpp"

#include <span>
#include <vector>

namespace markov {

/// Transition probabilities, in which column i is the state of row i for all rows but the last.
/// Those states are eliminated, and each must lead, in the end, to one of the other columns.
struct GthProblem {
    Index rows = 0;
    Index columns = 0;
    /// Fills a row. May be called from any thread, and more than once.
    std::function<void(Index row, std::span<double> values)> read_row;
};

/// What eliminating adds to the progress's work.
Index gth_work(Index rows, Index columns);

/// The stationary distribution of a square, irreducible problem.
std::vector<double> gth_stationary(const GthProblem &problem, ThreadPool &pool, Progress &progress);

/// With the last row as the start, the probability of ending in each column that is not eliminated.
std::vector<double> gth_absorption(const GthProblem &problem, ThreadPool &pool, Progress &progress);

} // namespace markov
