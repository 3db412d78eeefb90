// Which of a file's columns are observed, and which one labels the rows.
#pragma once

#include "cli/series/request.hpp"
#include "cli/series/survey.hpp"

namespace markov::cli {

/// Whether a column's cells are symbols, if nobody says otherwise.
bool holds_symbols(const Columns &file, const ColumnSurvey &survey);

/// Those of the `free` columns that look like observations. A notice names them and the rest.
std::vector<size_t> choose_columns(const Columns &file, const std::vector<ColumnSurvey> &surveys,
                                   const std::vector<size_t> &free, const SeriesRequest &request);

/// Of the `free` columns, the first with dates; else with a label for each row; else an index.
std::optional<size_t> choose_label_column(const std::vector<ColumnSurvey> &surveys,
                                          const std::vector<size_t> &free);

} // namespace markov::cli
