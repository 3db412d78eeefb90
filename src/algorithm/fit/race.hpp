#pragma once

#include "algorithm/fit/collapse.hpp"
#include "algorithm/fit/run.hpp"

namespace markov {

/// A run, and whether it has collapsed.
struct Entrant {
    Run run;
    Collapse collapse = Collapse::none;

    /// Whether it has collapsed less than `other` or, failing that, is better by `margin`.
    bool beats(const Entrant &other, double margin = 0) const {
        return collapse != other.collapse ? collapse < other.collapse
                                          : run.objective() > other.run.objective() + margin;
    }
};

/// Stable, with the best first.
void rank(std::vector<Entrant> &entrants);

/// Gives many starts a few rounds each, and ever fewer of them ever more.
struct Race {
    const Problem &problem;
    /// As for collapse_of().
    const Emission &pooled;
    /// A run that gains less in a round is as good as finished.
    double tolerance;
    bool is_side_by_side;

    /// Races start(0) to start(count - 1), and returns them all, ranked.
    std::vector<Entrant> run(Index count, const std::function<Hmm(Index)> &start) const;

    /// Stops early if the run becomes singular, which it does not recover from.
    void advance(Entrant &entrant, Index rounds) const;
};

} // namespace markov
