// A rank's share of the data files, read so that the ranks and the files agree on their meaning.
#pragma once

#include "cli/input.hpp"
#include "cli/job/extent.hpp"
#include "cli/job/team.hpp"

namespace markov::cli {

struct Share {
    /// This rank's files, end to end. Even without any, it has the family and the names.
    Input input;
    Extent extent;
};

/// Reads the files as the model needs them or, if it is null, for a fit.
Share read_share(const Team &team, const Arguments &arguments, const Model &model);

/// Like Series::observations(), for a share that may be empty.
markov_observations observations_of(const Series &series);

/// Input::check() for a collective call. The rank at fault names the file and line, for all. A
/// `start` is the model that may have found the data impossible.
void check_shared(const Team &team, const Input &input, markov_status status, const Model &start);

} // namespace markov::cli
