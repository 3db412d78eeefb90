// Tells a row of names from a row of data.
#pragma once

#include "cli/reading/sample.hpp"

#include <unordered_map>

namespace markov::cli::reading {

/// Whether a word is a usual name for the column of the edges' sources, or of their targets.
bool names_sources(std::string_view name);
bool names_targets(std::string_view name);

/// The most rows above a header, and the most that continue it.
constexpr size_t longest_title = 50;
constexpr size_t most_unit_rows = 3;

/// Whether a word above numbers may be their unit, and not a number that went wrong.
bool may_be_unit(std::string_view word);

/// What the columns of a sample usually hold. Rows are given by their index in the sample.
class Body {
public:
    Body(const std::string &path, const Sample &sample, const ReadOptions &options);

    bool has_numbers() const;

    /// Whether the first column holds no fractions.
    bool may_name_rows() const { return !kinds_.empty() && kinds_[0].fractions == 0; }

    /// Whether a row has words above numbers, or else words that its columns do not repeat.
    bool looks_like_names(size_t index) const;

    /// Whether the table's first row is a header. It refuses one that could as well be data.
    bool is_header(size_t index, Content content) const;

    /// Whether a row below the header has no digits, and words above every column of numbers or,
    /// if it `may_be_empty`, nothing.
    bool continues_header(size_t index, bool may_be_empty) const;

    /// The columns, less empty ones at the end.
    size_t width = 0;
    std::vector<bool> is_numeric;

private:
    struct Kind {
        size_t numbers = 0;
        size_t fractions = 0;
        size_t words = 0;
        std::unordered_map<std::string_view, size_t> uses;
    };

    std::string_view cell(size_t index, size_t column) const;
    bool is_word(std::string_view text) const;
    size_t uses(std::string_view word, size_t column) const;
    bool counts_columns(size_t index) const;
    bool is_header_of_edges(size_t index) const;
    [[noreturn]] void refuse(size_t index) const;

    const std::string &path_;
    const Sample &sample_;
    const ReadOptions &options_;
    std::vector<Kind> kinds_;
};

} // namespace markov::cli::reading
