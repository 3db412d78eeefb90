// How much a search does. It follows from sizes alone, never from a clock or the device.
#pragma once

#include "algorithm/fit/round.hpp"

namespace markov {

struct Effort {
    /// The most rows to search on.
    Index rows;
    Index fresh_starts;
    /// The starts in each generation of regrouping, and the most generations.
    Index regrouped_starts;
    Index generations;
    /// The generations in a row that may fail to improve.
    Index patience;
    /// Whether a pass is too small to keep all the threads busy by itself.
    bool has_small_passes;
};

/// If `starts` is not 0, the effort comes to exactly so many.
Effort plan_effort(const Hmm &neutral, Index all_rows, Index starts);

} // namespace markov
