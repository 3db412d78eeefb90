// Counting the transitions in sequences of states.
#pragma once

#include "model/data.hpp"
#include "model/sparsity.hpp"

namespace markov {

// In both, `data` is one column whose values are below `states` or missing, and a transition joins
// two rows of a sequence that lie `lag` apart. They cover the whole of the call's progress.

/// States x states.
std::vector<double> count_dense(const Data &data, Index states, Index lag, ThreadPool &pool,
                                Progress &progress);

struct SparseCounts {
    /// A state that was never left has one entry, to itself, whose count is 0.
    Sparsity sparsity;
    std::vector<double> counts;
};

SparseCounts count_sparse(const Data &data, Index states, Index lag, Progress &progress);

} // namespace markov
