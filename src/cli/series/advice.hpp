// What the values suggest: a family, and options that the user may have overlooked.
#pragma once

#include "cli/series/request.hpp"
#include "cli/series/survey.hpp"
#include "cli/series/tally.hpp"

namespace markov::cli {

/// The family for a series of numbers, and what they were taken for.
struct FamilyChoice {
    const char *family;
    const char *reason;
};
FamilyChoice choose_family(const std::vector<Tally> &tallies);
void announce(const FamilyChoice &choice);

/// Points to --transform if a column wanders as prices do.
void point_out_prices(const Series &series);

/// Points to --sequence if one of the `unused` columns looks like the names of sequences.
void point_out_sequences(const Columns &file, const std::vector<ColumnSurvey> &surveys,
                         const std::vector<size_t> &unused);

/// Warns if the dates among the `unused` columns say that time runs backwards.
void point_out_date_order(const Columns &file, const std::vector<ColumnSurvey> &surveys,
                          const std::vector<size_t> &unused, bool is_reversed);

} // namespace markov::cli
