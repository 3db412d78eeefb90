#pragma once

#include "base/numbers.hpp"

#include <span>
#include <vector>

namespace markov {

/// A move whose destination does not depend on its origin, as a restart.
struct Jump {
    /// The probability of taking it, from each state. Not all are zero.
    std::vector<double> chances;
    /// The distribution that it leads to.
    std::vector<double> landing;
};

/// What would make a sparse matrix dense, kept apart from it. With the matrix L, a step from i to j
/// has the probability follow[i] L[i][j], plus chances[i] landing[j] for each kind of jump.
struct Jumps {
    /// Empty if there are no jumps.
    std::vector<double> follow;
    /// At most two. With damping, the first is the restart, and each chance is 1 - damping or more.
    std::vector<Jump> kinds;

    bool empty() const { return kinds.empty(); }

    /// Turns a whole row of L into the probabilities of a step.
    void apply_to_row(Index from, std::span<double> row) const {
        if (empty())
            return;
        for (double &probability : row)
            probability *= follow[from];
        for (const Jump &jump : kinds)
            for (std::size_t to = 0; to < row.size(); ++to)
                row[to] += jump.chances[from] * jump.landing[to];
    }
};

} // namespace markov
