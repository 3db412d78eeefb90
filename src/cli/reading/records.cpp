#include "cli/reading/records.hpp"

#include "cli/formula.hpp"
#include "cli/limits.hpp"
#include "cli/reading/cell.hpp"
#include "cli/reading/columns.hpp"

#include <algorithm>
#include <array>

namespace markov::cli::reading {
namespace {

bool is_line_end(char byte) {
    return byte == '\n' || byte == '\r';
}

/// Undoes quoting in place. A line feed must stand at `end`, to stop every search.
class Splitter {
public:
    Splitter(char *begin, const char *end, size_t line, Dialect dialect)
        : at(begin), line(line), end_(end), dialect_(dialect) {
        stops_['\n'] = stops_['\r'] = true;
        stops_[static_cast<unsigned char>(dialect.delimiter)] = true;
        if (dialect.delimiter == runs_of_spaces)
            stops_['\t'] = true;
    }

    /// Appends the next record's cells, or one more than the most that it may have.
    Record::Kind read(std::vector<std::string_view> &cells) {
        const bool by_spaces = dialect_.delimiter == runs_of_spaces;
        const bool is_comment = starts_comment();
        auto kind = is_comment ? Record::Kind::comment : Record::Kind::cells;
        for (size_t count = 0; count <= most_cells; ++count, ++at) {
            char *const start = past_padding(at);
            if (by_spaces)
                at = start;
            if (*start == '"' && !is_comment) {
                at = start;
                if (kind = read_quoted(cells); kind != Record::Kind::cells)
                    break;
            } else {
                char *stop = start;
                while (!stops_[static_cast<unsigned char>(*stop)])
                    ++stop;
                cells.push_back(without_formula_guard({at, stop}));
                at = stop;
            }
            if (is_line_end(*(by_spaces ? past_padding(at) : at)))
                break;
        }
        end_line();
        return kind;
    }

    char *at;
    size_t line;
    bool has_quotes = false;

private:
    char *past_padding(char *from) const {
        while (*from == ' ' || (*from == '\t' && dialect_.delimiter != '\t'))
            ++from;
        return from;
    }

    bool starts_comment() const {
        const char *const start = past_padding(at);
        if ((*start != '#' && *start != '%' && *start != '`') ||
            dialect_.comments == ReadOptions::Comments::none)
            return false;
        const char *stop = start;
        while (!stops_[static_cast<unsigned char>(*stop)])
            ++stop;
        const std::string_view cell(start, stop);
        if (cell.size() == 1 && *stop == dialect_.delimiter && *stop > ' ')
            return false;
        return *start == '`' ? cell.starts_with("```") : !is_spreadsheet_error(trim(cell));
    }

    Record::Kind read_quoted(std::vector<std::string_view> &cells) {
        has_quotes = true;
        char *const begin = at + 1;
        char *from = begin;
        char *to = begin;
        // One quotation mark ends the cell, and two stand for one.
        for (; from < end_ && (*from != '"' || from[1] == '"'); ++from) {
            if (*from == '"')
                ++from;
            else if (*from == '\n' || (*from == '\r' && from[1] != '\n'))
                ++line;
            *to++ = *from;
        }
        cells.push_back(without_formula_guard({begin, to}));
        at = from;
        if (from == end_)
            return Record::Kind::open_quote;
        ++at;
        if (dialect_.delimiter != runs_of_spaces)
            at = past_padding(at);
        return stops_[static_cast<unsigned char>(*at)] ? Record::Kind::cells
                                                       : Record::Kind::text_after_quote;
    }

    void end_line() {
        while (!is_line_end(*at))
            ++at;
        at += line_end_size({at, end_});
        ++line;
    }

    const char *end_;
    Dialect dialect_;
    std::array<bool, 256> stops_{};
};

/// The size up to the last line end that is known to be complete.
size_t whole_lines(std::string_view text) {
    const size_t last = text.find_last_not_of('\r');
    return last == std::string_view::npos ? 0 : text.find_last_of("\r\n", last) + 1;
}

} // namespace

char delimiter_of(ReadOptions::Delimiter choice) {
    constexpr std::array delimiters{',', ',', ';', '\t', '|', runs_of_spaces, no_delimiter};
    return delimiters.at(static_cast<size_t>(choice));
}

std::optional<char> declared_delimiter(std::string_view line) {
    line = line.substr(0, line.find_first_of("\r\n"));
    if (line.starts_with('"'))
        line.remove_prefix(1);
    if (line.size() < 5 || lower_case(line.substr(0, 4)) != "sep=" ||
        line.find_first_not_of("\",;\t ", 5) != std::string_view::npos)
        return std::nullopt;
    return line[4];
}

void Block::split(const std::string &name, size_t size, size_t line, Dialect dialect,
                  bool is_last) {
    records.clear();
    cells_.clear();
    text_[size] = '\n';
    char *const end = text_.data() + size;
    Splitter splitter(text_.data(), end, line, dialect);
    bytes = 0;
    next_line = line;
    while (splitter.at < end) {
        const auto first = static_cast<uint32_t>(cells_.size());
        auto kind = splitter.read(cells_);
        const auto count = static_cast<uint32_t>(cells_.size() - first);
        const size_t taken = std::min(splitter.at, end) - text_.data();
        if (count > most_cells)
            throw Failure(line_place(name, next_line) + ": the row has more than the limit of " +
                          std::to_string(most_cells) + " cells");
        if (kind == Record::Kind::open_quote && !is_last)
            break;
        if (kind != Record::Kind::open_quote && taken - bytes > longest_line)
            refuse_long_line(line_place(name, next_line));
        if (kind == Record::Kind::cells && trim(cells_[first]).empty() &&
            filled({&cells_[first], count}) == 0)
            kind = Record::Kind::blank;
        Record &record = records.emplace_back();
        record.line = next_line;
        record.first_cell = first;
        record.count = count;
        record.kind = kind;
        bytes = taken;
        next_line = splitter.line;
    }
    has_quotes = splitter.has_quotes;
}

void Block::load(const Source &source, uint64_t offset, size_t size, size_t line, Dialect dialect) {
    for (;; size *= 2) {
        size = std::min<uint64_t>(size, source.size() - offset);
        text_.resize(size + 1);
        source.read(offset, {text_.data(), size});
        const bool is_last = offset + size == source.size();
        const size_t whole = is_last ? size : whole_lines({text_.data(), size});
        // A quotation that runs on for longer than a line may is taken never to close.
        split(source.name(), whole, line, dialect, is_last || size > longest_line);
        if (is_last || !records.empty())
            return;
        if (size > longest_line)
            refuse_long_line(line_place(source.name(), line));
    }
}

void Block::assign(const std::string &name, std::string_view text, size_t line, Dialect dialect) {
    text_.assign(text.begin(), text.end());
    text_.push_back('\n');
    split(name, text.size(), line, dialect, true);
}

size_t filled(Cells cells) {
    size_t count = cells.size();
    while (count > 0 && trim(cells[count - 1]).empty())
        --count;
    return count;
}

} // namespace markov::cli::reading
