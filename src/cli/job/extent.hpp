#pragma once

#include <cstdint>

namespace markov::cli {

/// How much data a job has, in all its files and on all its ranks.
struct Extent {
    int64_t rows = 0;
    int64_t sequences = 0;
    /// The highest state in --labels, plus 1.
    double known_states = 0;
};

} // namespace markov::cli
