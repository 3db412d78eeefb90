// What a table and a stream of rows share: the columns' names, and the reading of their cells.
#pragma once

#include "cli/reading/cell.hpp"
#include "cli/reading/records.hpp"

#include <functional>

namespace markov::cli::reading {

/// "data.csv, line 7".
std::string line_place(const std::string &path, size_t line);

/// What is known of a column's decimal mark.
struct MarkEvidence {
    /// The first number that showed the mark, and its line.
    char mark = 0;
    size_t line = 0;
    bool has_integers = false;

    void note(const Spelling &spelling, size_t at_line);
};

class Columns {
public:
    /// Looks further for the decimal mark of a column. The mark is 0 if nothing shows it.
    using Survey = std::function<MarkEvidence(size_t column)>;

    Columns() = default;
    /// `header_line` is 0 if there is no header; then only the number of `names` counts.
    Columns(std::string path, ReadOptions options, char delimiter, std::vector<std::string> names,
            size_t header_line);

    std::optional<size_t> find(const std::string &name) const;
    size_t require(const std::string &name) const;
    std::string place(size_t line, size_t column) const;

    std::optional<std::string_view> text(std::string_view cell) const {
        cell = trim(cell);
        return is_missing(cell, options) ? std::nullopt : std::optional(cell);
    }

    /// NaN if it is missing. `survey` is asked when an ambiguous number is the first with a mark.
    double number(std::string_view cell, size_t line, size_t column, const Survey &survey) {
        if (const auto count = parse_count(cell); count && options.missing.empty()) {
            marks_[column].has_integers = true;
            return *count;
        }
        return any_number(cell, line, column, survey);
    }

    /// Whether a record that is not a row of cells may as well be one.
    bool is_doubtful_comment(const Record &record, Cells cells) const;

    /// Says why a record is not a row.
    [[noreturn]] void refuse(const Record &record, Cells cells) const;

    std::string path;
    ReadOptions options;
    std::vector<std::string> names;
    /// A column is also found by these, where the header has a second line.
    std::vector<std::string> second_names;
    size_t header_line = 0;
    /// Whether a percent sign has yet to be explained.
    bool explains_percent = true;

private:
    double any_number(std::string_view cell, size_t line, size_t column, const Survey &survey);
    char settle_mark(std::string_view text, char own, size_t line, size_t column,
                     const Survey &survey);
    [[noreturn]] void refuse_number(std::string_view text, size_t line, size_t column) const;

    char delimiter_ = ',';
    std::vector<MarkEvidence> marks_;
    bool explains_mark_ = true;
};

} // namespace markov::cli::reading
