// The one place that knows how files, numbers and missing values are spelled.
#pragma once

#include "cli/reading/source.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace markov::cli {

/// A UTF-8 CSV file (RFC 4180) with a header and at least one row. Rows count from 0 after the
/// header. Whatever cannot be read with certainty is a Failure that names its place.
class Table {
public:
    /// The path "-" is standard input.
    Table(const std::string &path, const ReadOptions &options) : Table(Source(path), options) {}
    explicit Table(const std::string &path) : Table(path, {}) {}
    Table(Source source, const ReadOptions &options);
    Table(const Table &) = delete;
    Table &operator=(const Table &) = delete;

    const std::string &path() const { return path_; }
    const std::vector<std::string> &names() const { return names_; }
    size_t columns() const { return names_.size(); }
    size_t rows() const { return lines_.size() - 1; }

    /// Without a header the columns are named column_1, column_2 and so on.
    bool has_header() const { return true; }

    /// The one column with this name; failing that, with this name but for spaces and letter case.
    size_t column(const std::string &name) const;

    /// The same, or nothing if there is none.
    std::optional<size_t> find_column(const std::string &name) const;

    /// A row's cells as they were written, less their quoting. These views, and those of text(),
    /// last until another row is asked for. Rows are quick in ascending order.
    std::span<const std::string_view> cells(size_t row) const;

    /// A cell without the spaces around it; nothing if it is missing.
    std::optional<std::string_view> text(size_t row, size_t column) const;

    /// A cell's finite value; NaN if it is missing.
    double number(size_t row, size_t column) const;

    /// Those of several columns, row after row, in one pass over the file.
    std::vector<double> numbers(std::span<const size_t> columns) const;

    /// A cell's value if it is a number as this file writes them. It never fails, so it serves to
    /// tell kinds of column apart; only number() and numbers() refuse an ambiguous one.
    std::optional<double> try_number(size_t row, size_t column) const;

    /// "data.csv, line 7", and "data.csv, line 7, column 2 ('volume')".
    std::string place(size_t row) const;
    std::string place(size_t row, size_t column) const;
    std::string header_place(size_t column) const;

private:
    std::string path_;
    std::vector<char> bytes_;
    /// Views of `bytes_`, row after row, and the line on which each row begins. The header is
    /// first.
    std::vector<std::string_view> cells_;
    std::vector<size_t> lines_;
    std::vector<std::string> names_;
};

/// The value of a finite decimal number, if that is all the text holds.
std::optional<double> parse_number(std::string_view text);

} // namespace markov::cli
