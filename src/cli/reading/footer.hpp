// Finds where a table ends.
#pragma once

#include "cli/reading/columns.hpp"
#include "cli/reading/layout.hpp"
#include "cli/reading/rows.hpp"

namespace markov::cli::reading {

/// Such as "Total", "Grand total:" or "Average".
bool is_summary_label(std::string_view text);

/// How many of `rows` are left without blank rows, totals and notes at the end. A notice names
/// those that were not blank.
size_t rows_above_footer(RowCursor &cursor, size_t rows, const Columns &columns,
                         const Layout &layout, Content content);

/// Gives a notice if, in every column, the last of these values is the sum of those above it.
void point_out_unlabelled_total(std::span<const double> values, size_t columns,
                                const std::string &last_place);

} // namespace markov::cli::reading
