// The one place that knows how files, numbers and missing values are spelled.
#pragma once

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
    explicit Table(std::string path);
    Table(const Table &) = delete;
    Table &operator=(const Table &) = delete;

    const std::string &path() const { return path_; }
    const std::vector<std::string> &names() const { return names_; }
    size_t columns() const { return names_.size(); }
    size_t rows() const { return lines_.size() - 1; }

    /// The one column with this name.
    size_t column(const std::string &name) const;

    /// A row's cells as they were written, less their quoting.
    std::span<const std::string_view> cells(size_t row) const;

    /// A cell without the spaces around it; nothing if it is missing.
    std::optional<std::string_view> text(size_t row, size_t column) const;

    /// A cell's finite value; NaN if it is missing.
    double number(size_t row, size_t column) const;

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
