// What a fit must know of all the data, when each rank holds only a share of it.
#pragma once

#include "base/executor.hpp"
#include "model/data.hpp"

namespace markov {

struct Census {
    Index rows = 0;
    /// The rows of the lower ranks.
    Index rows_before = 0;
    Index columns = 0;
    Index covariates = 0;
    /// As KnownStates::least_states().
    Index least_states = 0;
    bool has_known_states = false;
    /// Whether some row allows several states, but not all.
    bool has_sets = false;
    /// Whether every row has a label.
    bool is_labelled = false;
};

/// Collective. Refuses shares with different columns. One without rows has no say in anything.
Census take_census(const Executor &executor, const Data &share);

/// Collective. Every share has the census's columns and covariates.
Data::Whole whole_of(const Executor &executor, const Data &share, bool needs_column_ranges);

} // namespace markov
