// What a fit saves as it goes, so that it can be carried on.
#pragma once

#include "algorithm/fit/run.hpp"

namespace markov {

/// As in markov_fit_report.
struct StartCounts {
    Index starts = 1;
    Index agreeing = 1;
    Index collapsed = 0;
};

/// Of the run that is being carried to convergence.
struct Checkpoint {
    Run::State run;
    StartCounts counts;
    /// Whether a search has ended with this run.
    bool is_final = false;
};

struct Checkpoints {
    /// Empty if none are kept.
    std::function<void(const Checkpoint &)> write;
    Index rounds_between = 0;
    std::optional<Checkpoint> resumed = {};

    void save(const Run &run, const StartCounts &counts, bool is_final = false) const;
};

/// Carries the last run of a fit on to convergence or to `last_round`. It announces each round as
/// announce_round() does, and saves before the first, every few, and after the last.
void carry_on(const Problem &problem, Run &run, Index last_round, double tolerance,
              double fraction_before, const Checkpoints &checkpoints, const StartCounts &counts);

} // namespace markov
