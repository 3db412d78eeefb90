#include "cli/table.hpp"

#include "cli/messages.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <limits>
#include <memory>

namespace markov::cli {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string place_in(const std::string &path, size_t line) {
    return path + ", line " + std::to_string(line);
}

std::string place_in(const std::string &path, size_t line, size_t column) {
    return place_in(path, line) + ", column " + std::to_string(column + 1);
}

/// The bytes in the first character of `text`, or 0 if it is NUL or not well-formed UTF-8.
size_t character_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80)
        return lead == 0 ? 0 : 1;
    const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length ||
        !std::ranges::all_of(text.substr(1, length - 1), is_utf8_continuation))
        return 0;
    // The second byte rules out overlong forms, surrogates and values beyond U+10FFFF.
    const auto second = static_cast<unsigned char>(text[1]);
    const int lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const int highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    return second >= lowest && second <= highest ? length : 0;
}

std::string_view trim(std::string_view text) {
    constexpr std::array<std::string_view, 3> spaces{" ", "\t", "\xC2\xA0"};
    for (size_t before = 0; before != text.size();) {
        before = text.size();
        for (const std::string_view space : spaces) {
            if (text.starts_with(space))
                text.remove_prefix(space.size());
            if (text.ends_with(space))
                text.remove_suffix(space.size());
        }
    }
    return text;
}

/// Cuts CSV text into records. Cells are views of the buffer, whose quoting is undone in place.
class Splitter {
public:
    Splitter(const std::string &path, std::vector<char> &bytes)
        : path_(path), buffer_(bytes.data()), rest_(bytes.data(), bytes.size()) {
        if (rest_.starts_with(byte_order_mark))
            rest_.remove_prefix(byte_order_mark.size());
        // Blank lines at the end are not rows.
        rest_ = rest_.substr(0, rest_.find_last_not_of("\r\n") + 1);
    }

    bool done() const { return rest_.empty(); }
    size_t line() const { return line_; }

    /// Appends the next record's cells, and returns how many it has.
    size_t read_record(std::vector<std::string_view> &cells) {
        for (column_ = 0;; ++column_) {
            cells.push_back(rest_.starts_with('"') ? quoted_cell() : plain_cell());
            if (!skip(","))
                break;
        }
        if (!done() && !skip("\n") && !skip("\r\n"))
            fail(rest_[0] == '\r' ? "a carriage return has no line feed after it; save the file "
                                    "with LF or CRLF line endings"
                                  : "text follows a closing quotation mark, where a comma should");
        ++line_;
        return column_ + 1;
    }

private:
    [[noreturn]] void fail(const std::string &problem) const {
        throw Failure(place_in(path_, line_, column_) + ": " + problem);
    }

    bool skip(std::string_view expected) {
        const bool found = rest_.starts_with(expected);
        if (found)
            rest_.remove_prefix(expected.size());
        return found;
    }

    std::string_view take_character() {
        const std::string_view character = rest_.substr(0, character_length(rest_));
        if (character.empty())
            fail("this is not UTF-8 text; save the file as CSV in UTF-8");
        rest_.remove_prefix(character.size());
        return character;
    }

    std::string_view plain_cell() {
        const char *begin = rest_.data();
        while (!done() && rest_[0] != ',' && rest_[0] != '\n' && rest_[0] != '\r') {
            if (rest_[0] == '"')
                fail("a quotation mark stands inside a cell; cells are separated by commas, and "
                     "quotation marks go around a whole cell");
            take_character();
        }
        return {begin, rest_.data()};
    }

    std::string_view quoted_cell() {
        char *const begin = buffer_ + (rest_.data() - buffer_);
        char *end = begin;
        skip("\"");
        // One quotation mark ends the cell, and two stand for one.
        while (!skip("\"") || rest_.starts_with('"')) {
            if (done())
                fail("a quotation mark opens here and never closes");
            for (const char byte : take_character())
                *end++ = byte;
        }
        line_ += std::count(begin, end, '\n');
        return {begin, end};
    }

    const std::string &path_;
    char *buffer_;
    std::string_view rest_;
    size_t line_ = 1;
    size_t column_ = 0;
};

} // namespace

Table::Table(Source source, const ReadOptions &) : path_(source.name()), bytes_(source.size()) {
    source.read(0, bytes_);
    Splitter splitter(path_, bytes_);
    if (splitter.done())
        throw Failure(path_ + ": the file is empty");

    lines_.push_back(splitter.line());
    splitter.read_record(cells_);
    for (const std::string_view cell : cells_)
        names_.emplace_back(trim(cell));
    if (columns() == 1 && names_[0].empty())
        throw Failure(header_place(0) + ": the first line is blank, but must name the columns");
    if (columns() == 1 && names_[0].find_first_of(";\t|") != std::string::npos)
        throw Failure(header_place(0) + ": the cells must be separated by commas");

    while (!splitter.done()) {
        lines_.push_back(splitter.line());
        const size_t count = splitter.read_record(cells_);
        if (count == columns())
            continue;
        const bool blank = count == 1 && trim(cells_.back()).empty();
        throw Failure(place_in(path_, lines_.back(), std::min(count, columns())) + ": the line " +
                      (blank ? "is blank" : "has " + counted(count, "cell")) +
                      ", but the header on line 1 has " + counted(columns(), "cell") + ": " +
                      quote_list(names_));
    }
    if (rows() == 0)
        throw Failure(path_ + ": there are no rows below the header");
}

size_t Table::column(const std::string &name) const {
    const auto first = std::ranges::find(names_, name);
    if (first == names_.end())
        throw Failure(place_in(path_, 1) + ": no column is named " + quote(name) +
                      "; the header has " + quote_list(names_));
    const auto second = std::find(first + 1, names_.end(), name);
    if (second != names_.end())
        throw Failure(header_place(second - names_.begin()) + ": an earlier column has this name");
    return first - names_.begin();
}

std::span<const std::string_view> Table::cells(size_t row) const {
    return std::span(cells_).subspan((row + 1) * columns(), columns());
}

std::optional<std::string_view> Table::text(size_t row, size_t column) const {
    const std::string_view cell = trim(cells(row)[column]);
    if (cell.empty() || cell == "NA" || cell == "NaN" || cell == "nan")
        return std::nullopt;
    return cell;
}

double Table::number(size_t row, size_t column) const {
    const auto cell = text(row, column);
    if (!cell)
        return std::numeric_limits<double>::quiet_NaN();
    if (const auto value = parse_number(*cell))
        return *value;
    throw Failure(place(row, column) + ": " + quote(*cell) +
                  " is not a finite number such as -1234.5, nor missing (empty, NA or NaN)");
}

std::optional<size_t> Table::find_column(const std::string &name) const {
    return std::ranges::count(names_, name) > 0 ? std::optional(column(name)) : std::nullopt;
}

std::vector<double> Table::numbers(std::span<const size_t> columns) const {
    std::vector<double> values;
    for (size_t row = 0; row < rows(); ++row)
        for (const size_t column : columns)
            values.push_back(number(row, column));
    return values;
}

std::optional<double> Table::try_number(size_t row, size_t column) const {
    return parse_number(text(row, column).value_or(""));
}

std::string Table::place(size_t row) const {
    return place_in(path_, lines_[row + 1]);
}

std::string Table::place(size_t row, size_t column) const {
    return place_in(path_, lines_[row + 1], column) + " (" + quote(names_[column]) + ")";
}

std::string Table::header_place(size_t column) const {
    return place_in(path_, 1, column) + " (" + quote(names_[column]) + ")";
}

std::optional<double> parse_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-"))
        text.remove_prefix(1);
    double value = 0;
    const char *const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc() || stop != end || !std::isfinite(value))
        return std::nullopt;
    return value;
}

} // namespace markov::cli
