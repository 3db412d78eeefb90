// A table that is answered row by row, as it arrives.
#pragma once

#include "cli/reading/options.hpp"

#include <memory>
#include <span>
#include <string_view>

namespace markov::cli {

/// What the caller expects of the lines. It stands in for a look at those to come.
struct StreamClues {
    /// A line with one of these is the header. They all stand for the same column.
    std::vector<std::string> names;
    /// A line with one of these is a row. Without any, that column holds numbers.
    std::vector<std::string> symbols;
};

/// Reads as Table does, but never beyond the current row, so the table's first line settles the
/// delimiter and the header. The members are Table's, for the current row.
class RowStream {
public:
    /// Waits for that line. If it is a row, it is current even before next().
    /// The path "-" is standard input.
    RowStream(const std::string &path, const ReadOptions &options, StreamClues clues);
    ~RowStream();

    const std::string &path() const;
    const std::vector<std::string> &names() const;
    size_t columns() const { return names().size(); }
    bool has_header() const;
    size_t column(const std::string &name) const;
    std::optional<size_t> find_column(const std::string &name) const;

    /// Waits for the next row; false at the end of the input.
    bool next();

    std::span<const std::string_view> cells() const;
    std::optional<std::string_view> text(size_t column) const;
    double number(size_t column) const;
    std::string place() const;
    std::string place(size_t column) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace markov::cli
