// What tells counts from other numbers.
#pragma once

#include "cli/series.hpp"

namespace markov::cli {

/// Of one column's values that are not missing.
struct Tally {
    /// Whether all are whole and not negative. If not, the rest means nothing.
    bool are_whole = true;
    double count = 0;
    double sum = 0;
    double most = 0;
    double at_most = 0;
    double spread = 0;
    double pairs = 0;

    /// About 1 for neighbours from one Poisson distribution, whatever its rate. Each pair's share
    /// is capped, so that a change of state counts for little.
    double dispersion() const;

    /// Takes in the same column of another file.
    void add(const Tally &other);
};

std::vector<Tally> tally_columns(const Series &series);

} // namespace markov::cli
