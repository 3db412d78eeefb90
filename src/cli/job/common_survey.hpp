// What the columns of several files seem to hold.
#pragma once

#include "cli/job/team.hpp"
#include "cli/series/survey.hpp"

namespace markov::cli {

/// Surveys each file, and merges the findings of all the ranks in the order of the files.
std::vector<ColumnSurvey> survey_in_common(const Team &team, const Arguments &arguments,
                                           const std::vector<std::unique_ptr<Columns>> &files);

} // namespace markov::cli
