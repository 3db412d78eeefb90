// Reads several files for one fit. Every choice rests on a summary of each file, and those are
// merged in the order of the files, so it does not matter which rank holds which.
#pragma once

#include "cli/input.hpp"
#include "cli/job/team.hpp"

namespace markov::cli {

/// Throws on every rank unless all their files have the columns of the first.
void require_one_header(const Team &team, const std::vector<const DataFile *> &files);

/// This rank's files, with one choice of columns and family. A table still has its own symbols.
std::vector<Input> read_in_common(const Team &team, const Arguments &arguments,
                                  const std::vector<std::string> &paths);

} // namespace markov::cli
