// The short way to an outcome, for a back end that cuts and checks time chunks by itself.
#pragma once

#include "backend/lanes/planner.hpp"

namespace markov {

enum class Verdict {
    stands,
    /// A longer warm-up may mend it.
    disagrees,
    /// It was not tried, or a chunk failed.
    needs_settlement,
};

/// Runs the sequences from `first` up to `end` in one sweep. Only if every chunk stands does it add
/// their results to `outcome`.
Verdict run_in_pieces(const Job &job, Precision precision, Sweeper &sweeper, const Plan &plan,
                      Index first, Index end, Outcome &outcome);

} // namespace markov
