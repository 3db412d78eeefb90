// What an estimated chain keeps of its data.
#pragma once

#include "model/transitions.hpp"

namespace markov {

/// The vectors follow the entries of the chain's links.
struct Evidence {
    std::vector<double> counts;
    /// The counts with their pseudo-counts.
    std::vector<double> weights;
    double confidence = 0;
};

} // namespace markov
