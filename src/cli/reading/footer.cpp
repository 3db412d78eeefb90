#include "cli/reading/footer.hpp"

#include "cli/messages.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace markov::cli::reading {
namespace {

constexpr size_t longest_footer = 20;

/// In lower case, up to any colon or bracket.
bool has_label(std::string_view text, std::initializer_list<std::string_view> labels) {
    return std::ranges::count(labels, lower_case(trim(text.substr(0, text.find_first_of(":("))))) >
           0;
}

class FooterFinder {
public:
    FooterFinder(RowCursor &cursor, const Columns &columns, const Layout &layout, Content content)
        : cursor_(cursor), columns_(columns), layout_(layout), content_(content) {}

    size_t without_blanks(size_t rows) {
        while (rows > 0 && cursor_.record(rows - 1).kind == Record::Kind::blank)
            --rows;
        return rows;
    }

    size_t without_footer(size_t rows) {
        size_t kept = rows;
        for (size_t end = rows; end > 1 && rows - end < longest_footer;
             end = without_blanks(end - 1)) {
            const size_t row = end - 1;
            // Any words that follow a blank line or a note are notes too.
            if (is_summary(row) || (is_words(row) && (follows_gap(row) || is_note(row))))
                kept = without_blanks(row);
            else if (!is_words(row))
                break;
        }
        return kept;
    }

private:
    bool follows_gap(size_t row) {
        const Record above = cursor_.record(row - 1);
        return above.kind == Record::Kind::blank || cursor_.record(row).line > above.line + 1;
    }

    /// Whether a row begins with a word, and could not be an observation.
    bool is_words(size_t row) {
        const Cells cells = cursor_.cells(row);
        const auto first = columns_.text(cells[0]);
        if (!first || spelling_of(*first, columns_.options) || is_spreadsheet_error(*first) ||
            std::isdigit(static_cast<unsigned char>(first->front())) != 0 ||
            cursor_.record(row).kind == Record::Kind::open_quote)
            return false;
        if (columns_.names.size() == 1)
            return layout_.is_numeric[0] || is_note(row);
        if (filled(cells) == 1)
            return true;
        const auto is_number = [&](std::string_view cell) {
            return spelling_of(trim(cell), columns_.options).has_value();
        };
        return !fits(cells, columns_.names.size()) &&
               (is_note(row) || std::ranges::none_of(cells, is_number));
    }

    bool is_note(size_t row) {
        const std::string_view text = trim(cursor_.cells(row)[0]);
        return (text.find(':') != std::string_view::npos &&
                has_label(text, {"source", "sources", "note", "notes"})) ||
               text.starts_with("\u00A9") || text.ends_with(" rows)");
    }

    /// A label that occurs nowhere above it. In a chain, where it could be a state, only numbers
    /// may stand beside it.
    bool is_summary(size_t row) {
        const Cells cells = cursor_.cells(row);
        std::optional<size_t> labelled;
        for (size_t column = 0; column < cells.size(); ++column) {
            const auto text = columns_.text(cells[column]);
            if (!text || spelling_of(*text, columns_.options))
                continue;
            if (!labelled && is_summary_label(*text))
                labelled = column;
            else if (content_ != Content::series)
                return false;
        }
        if (!labelled)
            return false;
        const std::string label(trim(cells[*labelled]));
        if (std::ranges::count(columns_.names, label) > 0 && content_ == Content::matrix)
            return false;
        for (size_t above = 0; above < row; ++above)
            if (const Cells other = cursor_.cells(above);
                *labelled < other.size() && trim(other[*labelled]) == label)
                return false;
        return true;
    }

    RowCursor &cursor_;
    const Columns &columns_;
    const Layout &layout_;
    Content content_;
};

} // namespace

bool is_summary_label(std::string_view text) {
    return has_label(text, {"total", "totals", "grand total", "subtotal", "sum", "average", "avg",
                            "mean", "median", "summe", "gesamt", "totale", "totaal"});
}

size_t rows_above_footer(RowCursor &cursor, size_t rows, const Columns &columns,
                         const Layout &layout, Content content) {
    FooterFinder finder(cursor, columns, layout, content);
    rows = finder.without_blanks(rows);
    if (const auto footer = columns.options.skip_footer) {
        for (size_t count = 0; count < *footer && rows > 0; ++count)
            rows = finder.without_blanks(rows - 1);
        return rows;
    }
    const size_t kept = finder.without_footer(rows);
    size_t first = kept;
    while (first < rows && cursor.record(first).kind == Record::Kind::blank)
        ++first;
    if (first < rows) {
        const Cells cells = cursor.cells(first);
        const auto label = std::ranges::find_if(cells, is_summary_label);
        notice(line_place(columns.path, cursor.record(first).line) + ": " +
               quote(label == cells.end() ? cells[0] : *label) +
               " begins a summary or a note, so the rest is skipped; --skip-footer 0 reads it");
    }
    return kept;
}

void point_out_unlabelled_total(std::span<const double> values, size_t columns,
                                const std::string &last_place) {
    // With fewer terms, small counts would often add up by chance.
    constexpr size_t least_terms = 3;
    const size_t last = values.size() - columns;
    for (size_t column = 0; column < columns; ++column) {
        double sum = 0;
        size_t terms = 0;
        for (size_t index = column; index < last; index += columns)
            if (std::abs(values[index]) > 0) {
                sum += values[index];
                ++terms;
            }
        if (terms < least_terms || !(std::abs(sum - values[last + column]) < 1e-6 * std::abs(sum)))
            return;
    }
    notice(last_place + ": this row is the sum of those above it, but is read as data; "
                        "--skip-footer 1 leaves it out");
}

} // namespace markov::cli::reading
