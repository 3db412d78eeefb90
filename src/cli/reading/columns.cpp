#include "cli/reading/columns.hpp"

#include "cli/messages.hpp"

#include <algorithm>
#include <cctype>
#include <limits>
#include <utility>

namespace markov::cli::reading {
namespace {

/// Without letter case, spaces and underscores.
std::string loose(std::string_view name) {
    std::string key = lower_case(trim(name));
    for (size_t at = 0; (at = key.find("\u00A0", at)) != std::string::npos;)
        key.erase(at, 2);
    std::erase_if(key, [](char byte) { return byte == '_' || (byte >= 0 && byte <= ' '); });
    return key;
}

std::string mark_name(char mark) {
    return mark == '.' ? "point" : "comma";
}

} // namespace

std::string line_place(const std::string &path, size_t line) {
    return path + ", line " + std::to_string(line);
}

void MarkEvidence::note(const Spelling &spelling, size_t at_line) {
    if (spelling.mark == 0) {
        has_integers = true;
    } else if (mark == 0 && !spelling.is_ambiguous) {
        mark = spelling.mark;
        line = at_line;
    }
}

Columns::Columns(std::string path, ReadOptions options, char delimiter,
                 std::vector<std::string> names, size_t header_line)
    : path(std::move(path)), options(std::move(options)), names(std::move(names)),
      header_line(header_line), delimiter_(delimiter), marks_(this->names.size()) {
    if (header_line == 0)
        for (size_t column = 0; column < this->names.size(); ++column)
            this->names[column] = "column_" + std::to_string(column + 1);
}

std::optional<size_t> Columns::find(const std::string &name) const {
    const bool is_exact = std::ranges::count(names, name) > 0;
    const std::string key = loose(name);
    std::optional<size_t> found;
    for (size_t column = 0; column < names.size(); ++column) {
        if (is_exact ? names[column] != name : loose(names[column]) != key)
            continue;
        if (found)
            throw Failure(place(header_line, column) + ": an earlier column has this name");
        found = column;
    }
    if (!found && std::ranges::count(second_names, key, loose) == 1)
        return std::ranges::find(second_names, key, loose) - second_names.begin();
    return found;
}

size_t Columns::require(const std::string &name) const {
    if (const auto column = find(name))
        return *column;
    if (header_line == 0)
        throw Failure(path + ": no column is named " + quote(name) +
                      "; without a header they are " + quote_list(names) +
                      " (--header yes reads the first line as one)");
    throw Failure(line_place(path, header_line) + ": no column is named " + quote(name) +
                  "; the header has " + quote_list(names) +
                  (delimiter_ == runs_of_spaces ? " (--delimiter none reads one column)" : ""));
}

std::string Columns::place(size_t line, size_t column) const {
    return line_place(path, line) + ", column " + std::to_string(column + 1) +
           (header_line > 0 && column < names.size() ? " (" + quote(names[column]) + ")" : "");
}

double Columns::any_number(std::string_view cell, size_t line, size_t column,
                           const Survey &survey) {
    const std::string_view text = trim(cell);
    if (is_missing(text, options))
        return std::numeric_limits<double>::quiet_NaN();
    MarkEvidence &known = marks_[column];
    if (explains_percent && text.back() == '%' && spelling_of(text, options)) {
        explains_percent = false;
        notice(place(line, column) + ": percentages such as " + quote(text) +
               " are divided by 100");
    }
    // Nearly every fraction is read here.
    if (known.mark == '.')
        if (const auto value = parse_number(text))
            return *value;
    if (known.mark != 0)
        if (const auto value = parse_marked(text, known.mark))
            return *value;

    const auto spelling = spelling_of(text, options);
    if (!spelling || known.mark != 0)
        refuse_number(text, line, column);
    known.note(*spelling, line);
    if (!spelling->is_ambiguous)
        return spelling->value;
    const char mark = settle_mark(text, spelling->mark, line, column, survey);
    return parse_marked(text, mark).value_or(spelling->value);
}

char Columns::settle_mark(std::string_view text, char own, size_t line, size_t column,
                          const Survey &survey) {
    MarkEvidence found = survey(column);
    const std::string subject =
        place(line, column) + ": the " + mark_name(own) + " in " + quote(text);
    std::string assumption;
    if (found.mark == 0) {
        // Thousands beside smaller whole numbers look just like this; a fixed number of decimals
        // never does. Commas between cells go with decimal points, and semicolons often do not.
        const bool has_integers = found.has_integers || marks_[column].has_integers;
        if (own == ',' || delimiter_ == ';' || (has_integers && delimiter_ != ','))
            throw Failure(subject + " may mark decimals or thousands, and no other number shows "
                                    "which; give --decimal point or --decimal comma");
        found = {'.', line, false};
        if (delimiter_ != ',')
            assumption = " is read as a decimal point; if it marks thousands, give --decimal comma";
    } else if (found.mark != own) {
        assumption = " is read as marking thousands, since line " + std::to_string(found.line) +
                     " has a decimal " + mark_name(found.mark) + "; --decimal says otherwise";
    }
    if (!assumption.empty() && std::exchange(explains_mark_, false))
        notice(subject + assumption);
    marks_[column] = found;
    return found.mark;
}

void Columns::refuse_number(std::string_view text, size_t line, size_t column) const {
    const std::string subject = place(line, column) + ": " + quote(text);
    const MarkEvidence &known = marks_[column];
    if (!spelling_of(text, {}))
        throw Failure(subject + " is not a finite number such as -1234.5, nor missing (empty, NA "
                                "or NaN; --missing adds a spelling)");
    if (options.decimal != ReadOptions::Decimal::automatic)
        throw Failure(subject + " is not a number with the mark that --decimal names");
    throw Failure(subject + " does not go with the decimal " + mark_name(known.mark) + " on line " +
                  std::to_string(known.line) + "; write the column's numbers in one way");
}

bool Columns::is_doubtful_comment(const Record &record, Cells cells) const {
    if (record.kind != Record::Kind::comment || options.comments == ReadOptions::Comments::skip)
        return false;
    const std::string_view first = trim(cells[0]);
    return fits(cells, names.size()) && first.size() > 1 &&
           std::isalnum(static_cast<unsigned char>(first[1])) != 0;
}

void Columns::refuse(const Record &record, Cells cells) const {
    const std::string last_cell = place(record.line, cells.size() - 1);
    if (record.kind == Record::Kind::open_quote)
        throw Failure(last_cell + ": a quotation mark opens here and never closes");
    if (record.kind == Record::Kind::text_after_quote)
        throw Failure(last_cell + ": text follows a closing quotation mark; inside a quoted cell, "
                                  "write the mark twice");
    if (record.kind == Record::Kind::comment)
        throw Failure(line_place(path, record.line) + ": " + quote(cells[0]) +
                      " may begin a comment or a row; give --comments skip or --comments none");
    const bool is_long = cells.size() > names.size();
    throw Failure(
        place(record.line, std::min(cells.size(), names.size())) + ": the line has " +
        counted(std::ssize(cells), "cell") + ", but " +
        (header_line > 0 ? "the header on line " + std::to_string(header_line) : "the first row") +
        " has " + std::to_string(names.size()) + (header_line > 0 ? ": " + quote_list(names) : "") +
        (is_long && delimiter_ == ',' ? "; a cell with a comma in it needs quotation marks" : "") +
        " (--delimiter, --skip-lines and --skip-footer say how the table is laid out)");
}

} // namespace markov::cli::reading
