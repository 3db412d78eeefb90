// From a file's columns to a series.
#pragma once

#include "cli/arguments.hpp"
#include "cli/series.hpp"
#include "cli/series/columns.hpp"

namespace markov::cli {

/// What a command wants of a file, beyond what the arguments say.
struct SeriesRequest {
    /// Empty leaves the choice to the values.
    std::string family;
    /// Whether cells name symbols: those of the only column, or of the family's categorical one.
    bool symbolic = false;
    std::vector<std::string> covariates = {};

    /// Whether there is a model already, which may have names for its columns and its symbols.
    bool has_model = false;
    std::vector<std::string> model_columns = {};
    std::vector<std::string> symbols = {};

    /// The observed columns, if they were chosen for several files together.
    std::vector<size_t> chosen = {};
};

/// Makes the arrays of a series whose labels and covariates are complete.
void describe_arrays(Series &series);

/// With --reverse, the series begins at the file's last row.
Series read_series(const Columns &file, const Arguments &arguments, const SeriesRequest &request);

} // namespace markov::cli
