// A file of rows and columns, as people save or type it.
#pragma once

#include "cli/reading/columns.hpp"
#include "cli/reading/rows.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace markov::cli {

/// A table with at least one row. Rows count from 0 after the header, and stay in the file until
/// they are asked for. Notices say what was skipped or assumed, and whatever cannot be read with
/// certainty is a Failure that names its place. Only one thread may use it at a time.
class Table {
public:
    /// The path "-" is standard input.
    Table(const std::string &path, const ReadOptions &options) : Table(Source(path), options) {}
    explicit Table(const std::string &path) : Table(path, {}) {}
    Table(Source source, const ReadOptions &options, Content content = Content::series);
    Table(const Table &) = delete;
    Table &operator=(const Table &) = delete;

    const std::string &path() const { return columns_.path; }
    const std::vector<std::string> &names() const { return columns_.names; }
    size_t columns() const { return names().size(); }
    size_t rows() const { return rows_; }

    /// Without a header the columns are named column_1, column_2 and so on.
    bool has_header() const { return columns_.header_line > 0; }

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
    struct Irregularities;
    Irregularities index_rows(uint64_t offset, size_t line);
    void point_out(const Irregularities &found) const;
    reading::MarkEvidence survey(size_t column) const;

    Source text_;
    Content content_;
    reading::RowIndex index_;
    size_t rows_ = 0;
    bool has_quotes_ = false;
    mutable reading::Columns columns_;
    mutable reading::RowCursor cursor_{text_, index_};
    /// The cells of a blank row.
    std::vector<std::string_view> blanks_;

    /// What the first rows show of each column's decimal mark. They are looked at only as far as
    /// an ambiguous number needs.
    mutable std::vector<reading::MarkEvidence> evidence_;
    mutable size_t surveyed_rows_ = 0;
    reading::Columns::Survey survey_ = [this](size_t column) { return survey(column); };
};

using reading::parse_number;

} // namespace markov::cli
