// Drawing paths of a chain.
#pragma once

#include "algorithm/chain/chain.hpp"

namespace markov {

/// One of the two is empty.
struct PathStarts {
    /// Each state's probability of being the first.
    std::vector<double> distribution;
    /// Each path's first state.
    std::vector<Index> states;
};

/// Fills each row of the matrix `paths`, whose type holds every state.
void simulate(const Chain &chain, const PathStarts &starts, std::uint64_t seed,
              const ArrayView &paths, ThreadPool &pool, Progress &progress);

} // namespace markov
