// The default fit: a race of fresh starts, races of starts near the leader, and one last run.
#pragma once

#include "algorithm/fit/checkpoint.hpp"

namespace markov {

struct SearchOptions {
    std::uint64_t seed;
    /// 0 scales them to the data.
    Index starts;
    /// Of the last run.
    double tolerance;
    /// Whether the last run may go on past that, where rounds cost next to nothing.
    bool may_polish;
    const Checkpoints &checkpoints;
};

struct Found {
    Run run;
    StartCounts counts;
    Index resumed_rounds = 0;
};

/// The result depends on the seed, and not on the threads. The problem has a fleet.
Found search(const Problem &problem, const Hmm &neutral, const SearchOptions &options);

} // namespace markov
