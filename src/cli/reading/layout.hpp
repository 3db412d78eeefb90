// Finds where a table begins, and what its columns are called.
#pragma once

#include "cli/reading/sample.hpp"

namespace markov::cli::reading {

struct Layout {
    Dialect dialect;
    /// Empty strings if there is no header, whose line is then 0.
    std::vector<std::string> names;
    size_t header_line = 0;
    /// Those of the header's second line, if it has one.
    std::vector<std::string> second_names;
    /// Where the rows begin.
    uint64_t offset = 0;
    size_t line = 1;
    /// Whether each column holds mostly numbers.
    std::vector<bool> is_numeric;
};

/// Says in notices what it skipped or assumed. The first row of a matrix is left among the rows if
/// it holds only numbers, since it takes the number of rows to tell whether they are names.
Layout find_layout(const Source &text, const ReadOptions &options, Content content);

} // namespace markov::cli::reading
