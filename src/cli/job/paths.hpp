// Which rank reads which files.
#pragma once

#include "cli/job/team.hpp"

namespace markov::cli {

std::vector<std::string> data_paths(const Arguments &arguments);

/// A run of the files, cut so that the largest share has the fewest bytes. The runs lie in the
/// order of the ranks, since a search samples the rows in that order. The first is never empty.
std::vector<std::string> own_paths(const Team &team, const Arguments &arguments);

} // namespace markov::cli
