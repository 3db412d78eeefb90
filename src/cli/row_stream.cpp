#include "cli/row_stream.hpp"

#include "cli/limits.hpp"
#include "cli/messages.hpp"
#include "cli/reading/columns.hpp"
#include "cli/reading/footer.hpp"
#include "cli/reading/header.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

namespace markov::cli {

using namespace reading;

struct RowStream::State {
    State(const std::string &path, const ReadOptions &options, StreamClues clues)
        : file(open_input(path)), name(input_name(path)), options(options),
          clues(std::move(clues)) {
        if (options.delimiter != ReadOptions::Delimiter::automatic)
            known_delimiter = delimiter_of(options.delimiter);
    }

    /// Appends a line in UTF-8 to `text`. A line feed after a carriage return is not waited for.
    bool read_line() {
        std::string bytes;
        int byte = std::getc(file.get());
        if (byte == '\n' && after_return)
            byte = std::getc(file.get());
        for (; byte != EOF && byte != '\n' && byte != '\r'; byte = std::getc(file.get())) {
            bytes += static_cast<char>(byte);
            if (bytes.size() == longest_line)
                refuse_long_line(line_place(name, lines + 1));
        }
        if (std::ferror(file.get()))
            throw Failure("cannot read " + name + ": " + std::strerror(errno));
        after_return = byte == '\r';
        if (byte == EOF && bytes.empty())
            return false;
        if (++lines == 1 && bytes.starts_with("\xEF\xBB\xBF"))
            bytes.erase(0, 3);
        auto line = to_utf8(bytes, options.encoding.empty() ? "UTF-8" : options.encoding);
        const bool may_guess = !line && options.encoding.empty();
        if (may_guess)
            line = to_utf8(bytes, "Windows-1252");
        if (may_guess && line) {
            options.encoding = "Windows-1252";
            notice(line_place(name, lines) +
                   ": not UTF-8, so the rest is read as Windows-1252; --encoding names another");
        }
        if (!line)
            throw Failure(line_place(name, lines) +
                          ": this is binary or UTF-16, which cannot be read line by line");
        text += *line + '\n';
        return true;
    }

    bool start_record() {
        text.clear();
        return read_line();
    }

    /// Reads up to a line that could close an open quotation; false if there is none in reach.
    bool read_to_quote() {
        for (size_t seen = text.size(); seen <= longest_line && read_line(); seen = text.size())
            if (text.find('"', seen) != std::string::npos)
                return true;
        return false;
    }

    void finish_record() {
        const size_t first_line = lines;
        do
            block.assign(name, text, first_line, dialect);
        while (record().kind == Record::Kind::open_quote && read_to_quote());
    }

    char guess_delimiter() {
        for (const char delimiter : {'\t', ';', ',', '|', runs_of_spaces}) {
            block.assign(name, text, lines, {delimiter, options.comments});
            if (record().count < 2 || record().kind == Record::Kind::text_after_quote)
                continue;
            if (record().kind != Record::Kind::cells || !spelling_of(trim(whole_line()), options))
                return delimiter;
            if (options.decimal == ReadOptions::Decimal::comma)
                break;
            throw Failure(line_place(name, lines) + ": " + quote(whole_line()) +
                          " may be one number or several; give --delimiter");
        }
        return no_delimiter;
    }

    /// Moves to the next record with cells, in the dialect that it suggests; false at the end.
    bool find_cells() {
        while (start_record()) {
            if (const auto declared = declared_delimiter(text); declared && lines == 1) {
                known_delimiter = known_delimiter.value_or(*declared);
                continue;
            }
            if (lines <= options.skip_lines.value_or(0))
                continue;
            dialect = {known_delimiter ? *known_delimiter : guess_delimiter(), options.comments};
            finish_record();
            if (record().kind != Record::Kind::blank && record().kind != Record::Kind::comment)
                return true;
        }
        return false;
    }

    /// Takes the current record for the table's first line.
    void take_first_line() {
        std::vector<std::string> names;
        bool has_value = false;
        bool has_text = false;
        for (const std::string_view cell : cells().first(std::max<size_t>(filled(cells()), 1))) {
            const std::string &word = names.emplace_back(trim(cell));
            has_value = has_value || spelling_of(word, options) ||
                        std::ranges::count(clues.symbols, word) > 0;
            has_text = has_text || !is_missing(word, options);
        }
        columns = {name, options, dialect.delimiter, names, record().line};
        expected_column.reset();
        for (const std::string &clue : clues.names)
            if (!expected_column && !spelling_of(clue, options))
                expected_column = columns.find(clue);
        holds_row = options.header == ReadOptions::Header::automatic
                        ? !expected_column && (has_value || !has_text)
                        : options.header == ReadOptions::Header::no;
        if (holds_row)
            columns = {name, options, dialect.delimiter, std::move(names), 0};
    }

    /// Lines of words are a title if the expected header comes before any row.
    void find_start() {
        if (!find_cells())
            throw Failure(name + ": the file is empty");
        take_first_line();
        if (holds_row || expected_column || clues.names.empty() || options.skip_lines)
            return;
        const reading::Columns first = columns;
        for (size_t titles = 0; titles < longest_title && !holds_row && find_cells(); ++titles) {
            take_first_line();
            if (expected_column) {
                notice(columns.place(columns.header_line, *expected_column) +
                       ": the lines above are skipped as a title; --skip-lines says where the "
                       "table begins");
                return;
            }
        }
        throw Failure(line_place(name, first.header_line) + ": no column is named " +
                      quote(clues.names.back()) + "; the header has " + quote_list(first.names) +
                      " (--skip-lines says where the table begins)");
    }

    /// Whether the current record continues the header, as a row of units does.
    bool is_more_header() const {
        if (!expected_column || !clues.symbols.empty() || has_given_row ||
            options.header != ReadOptions::Header::automatic || unit_rows == most_unit_rows ||
            columns.names.size() == 1 || std::ranges::any_of(text, is_digit))
            return false;
        const auto word = columns.text(cells()[*expected_column]);
        return word ? may_be_unit(*word) : unit_rows > 0;
    }

    /// Whether the current record is a row; if not, it is to be skipped.
    bool is_row() {
        if (record().kind == Record::Kind::blank) {
            using BlankLines = ReadOptions::BlankLines;
            if (options.blank_lines != BlankLines::automatic)
                return options.blank_lines == BlankLines::missing;
            const bool is_missing = columns.names.size() == 1;
            if (std::exchange(explains_blanks, false))
                notice(line_place(name, lines) + ": blank lines are " +
                       (is_missing ? "read as missing values" : "skipped") +
                       "; --blank-lines says otherwise");
            return is_missing;
        }
        if (record().kind == Record::Kind::comment &&
            !columns.is_doubtful_comment(record(), cells()))
            return false;
        if (record().kind != Record::Kind::cells || !fits(cells(), columns.names.size()))
            columns.refuse(record(), cells());
        if (is_more_header()) {
            ++unit_rows;
            notice(line_place(name, lines) + ": skipped as more of the header, such as units; "
                                             "--header yes reads it as data");
            return false;
        }
        has_given_row = true;
        if (is_summary_label(cells()[0]) && std::exchange(explains_summaries, false))
            notice(line_place(name, lines) + ": " + quote(cells()[0]) +
                   " is read as data; if the row is a summary, remove it");
        return true;
    }

    std::string_view whole_line() const { return {text.data(), text.size() - 1}; }
    const Record &record() const { return block.records.front(); }
    Cells cells() const { return block.cells(record()); }

    File file;
    std::string name;
    ReadOptions options;
    StreamClues clues;
    std::optional<char> known_delimiter;
    Dialect dialect;
    reading::Columns columns;
    std::optional<size_t> expected_column;
    std::vector<std::string_view> blanks;

    std::string text;
    Block block;
    size_t lines = 0;
    bool after_return = false;
    /// Whether the first line was data, which next() has yet to give.
    bool holds_row = false;
    bool has_given_row = false;
    size_t unit_rows = 0;
    bool explains_blanks = true;
    bool explains_summaries = true;
};

RowStream::RowStream(const std::string &path, const ReadOptions &options, StreamClues clues)
    : state_(std::make_unique<State>(path, options, std::move(clues))) {
    if (options.skip_footer.value_or(0) > 0)
        throw UsageError("--skip-footer cannot apply to rows that are answered as they come");
    State &state = *state_;
    state.find_start();
    state.blanks.resize(columns());
    if (state.record().is_faulty())
        state.columns.refuse(state.record(), state.cells());
}

RowStream::~RowStream() = default;

const std::string &RowStream::path() const {
    return state_->name;
}

const std::vector<std::string> &RowStream::names() const {
    return state_->columns.names;
}

bool RowStream::has_header() const {
    return state_->columns.header_line > 0;
}

size_t RowStream::column(const std::string &name) const {
    return state_->columns.require(name);
}

std::optional<size_t> RowStream::find_column(const std::string &name) const {
    return state_->columns.find(name);
}

bool RowStream::next() {
    if (std::exchange(state_->holds_row, false))
        return true;
    while (state_->start_record()) {
        state_->finish_record();
        if (state_->is_row())
            return true;
    }
    return false;
}

std::span<const std::string_view> RowStream::cells() const {
    const Cells found = state_->cells();
    return found.size() < columns() ? state_->blanks : found.first(columns());
}

std::optional<std::string_view> RowStream::text(size_t column) const {
    return state_->columns.text(cells()[column]);
}

double RowStream::number(size_t column) const {
    return state_->columns.number(cells()[column], state_->record().line, column,
                                  [](size_t) { return MarkEvidence(); });
}

std::string RowStream::place() const {
    return line_place(path(), state_->record().line);
}

std::string RowStream::place(size_t column) const {
    return state_->columns.place(state_->record().line, column);
}

} // namespace markov::cli
