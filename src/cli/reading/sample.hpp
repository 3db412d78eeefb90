// The start of a file, from which its form is worked out.
#pragma once

#include "cli/reading/cell.hpp"
#include "cli/reading/records.hpp"

namespace markov::cli::reading {

/// A record that is neither blank nor a comment.
struct SampleRow {
    size_t line = 0;
    Cells cells;
    size_t filled = 0;
    /// The cells that hold numbers, and those that hold anything else that is not missing.
    size_t numbers = 0;
    size_t words = 0;
    bool is_faulty = false;
    bool follows_blank = false;
};

/// The first records as one delimiter cuts them.
struct Sample {
    Sample(const Source &text, uint64_t offset, size_t line, char delimiter,
           const ReadOptions &options);

    /// Whether a row has the usual number of cells.
    bool is_usual(const SampleRow &row) const {
        return !row.is_faulty && row.cells.size() == width;
    }

    char delimiter;
    Block block;
    std::vector<SampleRow> rows;
    /// The most common number of cells, and its count. Rows with numbers count for more.
    size_t width = 0;
    size_t weight = 0;
};

/// The sample that the likeliest delimiter gives.
Sample choose_delimiter(const Source &text, uint64_t offset, size_t line,
                        const ReadOptions &options, Content content);

} // namespace markov::cli::reading
