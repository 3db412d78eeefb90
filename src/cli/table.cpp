#include "cli/table.hpp"

#include "cli/messages.hpp"
#include "cli/progress.hpp"
#include "cli/reading/footer.hpp"
#include "cli/reading/layout.hpp"

#include <algorithm>
#include <utility>

namespace markov::cli {

using namespace reading;

namespace {

/// A block's text, cells and records then fit in the second-level cache.
constexpr size_t block_size = read_size(1 << 15);
constexpr size_t rows_between_progress = 1 << 12;

bool starts_with_digit(std::string_view text) {
    return !text.empty() && is_digit(text[0]);
}

/// Counts the lines of one kind, apart from those at the end of the file.
struct Tally {
    void add(size_t line) {
        first_line = first_line == 0 ? line : first_line;
        ++pending;
    }
    void confirm() {
        count += pending;
        pending = 0;
    }

    size_t first_line = 0;
    int64_t count = 0;
    int64_t pending = 0;
};

} // namespace

struct Table::Irregularities {
    Tally blanks;
    Tally comments;
    /// The first row with the wrong cells, and the first summary among dated or numbered rows.
    size_t misfit = SIZE_MAX;
    size_t subtotal = SIZE_MAX;
};

Table::Table(Source source, const ReadOptions &options, Content content)
    : text_(std::move(source).as_text(options.encoding)), content_(content) {
    const Layout layout = find_layout(text_, options, content);
    columns_ = {text_.name(), options, layout.dialect.delimiter, layout.names, layout.header_line};
    columns_.second_names = layout.second_names;
    columns_.explains_percent = content == Content::series;
    blanks_.resize(columns());
    evidence_.resize(columns());
    index_.dialect = layout.dialect;
    index_.keeps_blanks = options.blank_lines == ReadOptions::BlankLines::automatic
                              ? columns() == 1 && content == Content::series
                              : options.blank_lines == ReadOptions::BlankLines::missing;

    const Irregularities found = index_rows(layout.offset, layout.line);
    rows_ = rows_above_footer(cursor_, rows_, columns_, layout, content);
    if (found.misfit < rows_)
        columns_.refuse(cursor_.record(found.misfit), cursor_.cells(found.misfit));
    if (rows_ == 0)
        throw Failure(path() + ": there are no rows" + (has_header() ? " below the header" : ""));
    point_out(found);
}

Table::Irregularities Table::index_rows(uint64_t offset, size_t line) {
    Irregularities found;
    Block block;
    bool is_numbered = false;
    for (; offset < text_.size(); offset += block.bytes, line = block.next_line) {
        block.load(text_, offset, block_size, line, index_.dialect);
        show_progress("finding rows",
                      static_cast<double>(offset) / static_cast<double>(text_.size()));
        index_.entries.push_back({offset, block_size, line, rows_});
        has_quotes_ = has_quotes_ || block.has_quotes;
        for (const Record &record : block.records) {
            const Cells cells = block.cells(record);
            if (record.kind == Record::Kind::blank) {
                found.blanks.add(record.line);
            } else if (record.kind == Record::Kind::comment) {
                if (columns_.is_doubtful_comment(record, cells))
                    columns_.refuse(record, cells);
                found.comments.add(record.line);
            } else {
                found.blanks.confirm();
                if (record.is_faulty() || !fits(cells, columns()))
                    found.misfit = std::min(found.misfit, rows_);
                const bool was_numbered = std::exchange(is_numbered, starts_with_digit(cells[0]));
                if (was_numbered && !is_numbered && cells[0] >= "A" && is_summary_label(cells[0]))
                    found.subtotal = std::min(found.subtotal, rows_);
            }
            rows_ += index_.is_row(record) ? 1 : 0;
        }
    }
    found.comments.confirm();
    return found;
}

void Table::point_out(const Irregularities &found) const {
    if (found.comments.count > 0)
        notice(line_place(path(), found.comments.first_line) + ": skipped as a comment (" +
               counted(found.comments.count, "line") + " in all)");
    if (found.blanks.count > 0 && found.blanks.first_line < cursor_.record(rows_ - 1).line &&
        columns_.options.blank_lines == ReadOptions::BlankLines::automatic &&
        content_ == Content::series)
        notice(
            line_place(path(), found.blanks.first_line) +
            (index_.keeps_blanks
                 ? ": blank lines are read as missing values; --blank-lines skip leaves them out"
                 : ": blank rows are skipped; --blank-lines missing reads them as missing values"));
    if (found.subtotal < rows_ && !columns_.options.skip_footer)
        notice(place(found.subtotal) + ": " + quote(cells(found.subtotal)[0]) +
               " is read as data; if the row is a summary, remove it");
}

size_t Table::column(const std::string &name) const {
    return columns_.require(name);
}

std::optional<size_t> Table::find_column(const std::string &name) const {
    return columns_.find(name);
}

std::span<const std::string_view> Table::cells(size_t row) const {
    const Cells found = cursor_.cells(row);
    return found.size() < columns() ? blanks_ : found.first(columns());
}

std::optional<std::string_view> Table::text(size_t row, size_t column) const {
    return columns_.text(cells(row)[column]);
}

double Table::number(size_t row, size_t column) const {
    return columns_.number(cells(row)[column], cursor_.record(row).line, column, survey_);
}

std::vector<double> Table::numbers(std::span<const size_t> columns) const {
    std::vector<double> values;
    values.reserve(rows_ * columns.size());
    for (size_t row = 0; row < rows_; ++row) {
        if (row % rows_between_progress == 0)
            show_progress("reading", static_cast<double>(row) / static_cast<double>(rows_));
        const Cells found = cells(row);
        const size_t line = cursor_.record(row).line;
        for (const size_t column : columns)
            values.push_back(columns_.number(found[column], line, column, survey_));
    }
    if (content_ == Content::series && !columns_.options.skip_footer && !values.empty())
        point_out_unlabelled_total(values, columns.size(), place(rows_ - 1));
    return values;
}

std::optional<double> Table::try_number(size_t row, size_t column) const {
    const auto cell = text(row, column);
    const auto spelling = cell ? spelling_of(*cell, columns_.options) : std::nullopt;
    return spelling ? std::optional(spelling->value) : std::nullopt;
}

MarkEvidence Table::survey(size_t column) const {
    // No number can then hold a comma.
    if (index_.dialect.delimiter == ',' && !has_quotes_)
        return {};
    RowCursor cursor(text_, index_);
    for (; surveyed_rows_ < rows_ && evidence_[column].mark == 0; ++surveyed_rows_) {
        const Cells cells = cursor.cells(surveyed_rows_);
        for (size_t other = 0; other < std::min(columns(), cells.size()); ++other) {
            const auto text =
                evidence_[other].mark == 0 ? columns_.text(cells[other]) : std::nullopt;
            if (const auto spelling = text ? spelling_of(*text, columns_.options) : std::nullopt)
                evidence_[other].note(*spelling, cursor.record(surveyed_rows_).line);
        }
    }
    if (evidence_[column].mark != 0)
        return evidence_[column];
    // The other columns decide if they agree.
    MarkEvidence found = evidence_[column];
    for (const MarkEvidence &other : evidence_) {
        if (found.mark != 0 && other.mark != 0 && other.mark != found.mark)
            return evidence_[column];
        if (found.mark == 0 && other.mark != 0)
            found = other;
    }
    return found;
}

std::string Table::place(size_t row) const {
    return line_place(path(), cursor_.record(row).line);
}

std::string Table::place(size_t row, size_t column) const {
    return columns_.place(cursor_.record(row).line, column);
}

std::string Table::header_place(size_t column) const {
    return has_header() ? columns_.place(columns_.header_line, column) : place(0, column);
}

} // namespace markov::cli
