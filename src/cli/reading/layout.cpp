#include "cli/reading/layout.hpp"

#include "cli/messages.hpp"
#include "cli/reading/columns.hpp"
#include "cli/reading/header.hpp"

#include <algorithm>

namespace markov::cli::reading {
namespace {

using Header = ReadOptions::Header;

/// The offset `count` lines on from `offset`, whatever quotation marks they hold.
uint64_t after_lines(const Source &text, uint64_t offset, size_t count) {
    std::string bytes;
    while (count > 0 && offset < text.size()) {
        bytes.resize(read_size(1 << 16));
        bytes.resize(text.read(offset, bytes));
        const bool is_last = offset + bytes.size() == text.size();
        size_t at = 0;
        for (; count > 0; --count) {
            at = std::min(bytes.find_first_of("\r\n", at), bytes.size());
            // A line end that may go on in the next block is left for that one.
            if (at == bytes.size() || (!is_last && at + 3 > bytes.size()))
                break;
            at += line_end_size(std::string_view(bytes).substr(at));
        }
        offset += at;
    }
    return offset;
}

std::vector<std::string> trimmed(Cells cells) {
    std::vector<std::string> names;
    for (const std::string_view cell : cells)
        names.emplace_back(trim(cell));
    return names;
}

std::string lines_place(const std::string &path, size_t first, size_t last) {
    return first == last
               ? line_place(path, first)
               : path + ", lines " + std::to_string(first) + " to " + std::to_string(last);
}

class LayoutFinder {
public:
    LayoutFinder(const std::string &path, const Sample &sample, const ReadOptions &options,
                 Content content)
        : path_(path), sample_(sample), rows_(sample.rows), options_(options), content_(content),
          body_(path, sample, options) {}

    /// All but the offset.
    Layout find() {
        layout_.dialect = {sample_.delimiter, options_.comments};
        const size_t start = options_.skip_lines ? 0 : find_start();
        const SampleRow &first = rows_[start];
        layout_.line = first.line;
        layout_.names.resize(is_whole(first) ? body_.width : first.filled);
        if (!first.is_faulty && body_.is_header(start, content_))
            take_header(start);
        else if (options_.header == Header::automatic)
            take_comment_as_header(first.line);
        point_out_skipped(layout_.header_line > 0 ? layout_.header_line : first.line, start);
        if (layout_.header_line == 0 && options_.header == Header::automatic &&
            content_ == Content::series && !first.is_faulty)
            notice(line_place(path_, first.line) +
                   ": read as data, so the columns are column_1 and so on; if it names them, give "
                   "--header yes");
        layout_.is_numeric = body_.is_numeric;
        layout_.is_numeric.resize(layout_.names.size());
        return std::move(layout_);
    }

private:
    bool is_whole(const SampleRow &row) const {
        return !row.is_faulty && fits(row.cells, body_.width);
    }

    bool may_be_edge(size_t index) const {
        return content_ == Content::edges &&
               (body_.width < 3 || !body_.is_numeric[2] || rows_[index].words > 1);
    }

    /// As R and pandas print a table: the header has no cell above the rows' names.
    bool lacks_corner(size_t index) const {
        const SampleRow &row = rows_[index];
        const bool is_printed = sample_.delimiter == runs_of_spaces || sample_.delimiter == '\t';
        return row.cells.size() + 1 == body_.width && index + 1 < rows_.size() &&
               is_whole(rows_[index + 1]) && !rows_[index + 1].follows_blank &&
               (content_ == Content::matrix
                    ? rows_[index + 1].words == 1
                    : is_printed && row.numbers == 0 && row.filled > 1 && body_.may_name_rows());
    }

    /// The first row that is not part of a title.
    size_t find_start() const {
        size_t start = 0;
        while (start < rows_.size() && !is_whole(rows_[start]))
            ++start;
        if (start == rows_.size())
            return 0;
        const size_t first_whole = start;
        for (size_t index = start + 1; index < std::min(rows_.size() - 1, longest_title); ++index)
            if (ends_title(first_whole, index))
                start = index;
        if (rows_[start].words == 1 && rows_[start].filled == 1 && body_.width > 1 &&
            start + 1 < rows_.size() && rows_[start + 1].follows_blank)
            ++start;
        if (body_.looks_like_names(start) && !(start > 0 && rows_[start - 1].words == 0))
            return start;
        // Rows of another length directly above data are a fault to report, not a title.
        for (; start > 0 && !rows_[start].follows_blank; --start) {
            const SampleRow &above = rows_[start - 1];
            if (lacks_corner(start - 1))
                return start - 1;
            if (above.words > 0 && (above.filled < 2 || sample_.delimiter == runs_of_spaces))
                break;
        }
        return start;
    }

    /// Whether a row is a header though rows as wide stand above it, as in a spreadsheet.
    bool ends_title(size_t first, size_t index) const {
        const SampleRow &row = rows_[index];
        const SampleRow &above = rows_[index - 1];
        if (!is_whole(row) || !is_whole(rows_[index + 1]) || !body_.looks_like_names(index) ||
            row.numbers > 0 || row.words + 1 < body_.width)
            return false;
        size_t like_data = 0;
        for (size_t earlier = first; earlier < index; ++earlier) {
            const SampleRow &title = rows_[earlier];
            if (std::ranges::equal(title.cells, row.cells) ||
                spelling_of(trim(title.cells[0]), options_))
                return false;
            like_data += is_whole(title) && title.words < title.filled && title.numbers > 0 ? 1 : 0;
            if (!body_.has_numbers() && is_whole(title) && !body_.looks_like_names(earlier))
                return false;
        }
        if (row.follows_blank || !is_whole(above))
            return like_data < rows_.size() - index - 1;
        return like_data == 0 && above.words < row.words;
    }

    void take_header(size_t index) {
        const SampleRow &header = rows_[index];
        layout_.header_line = header.line;
        layout_.names = trimmed(header.cells.first(
            std::max(header.filled, std::min(header.cells.size(), body_.width))));
        if (lacks_corner(index)) {
            layout_.names.insert(layout_.names.begin(), "");
            if (content_ != Content::matrix)
                notice(line_place(path_, header.line) +
                       ": the header is one name short, so the first column is read as labels");
        }
        size_t last = index;
        if (options_.header == Header::automatic)
            while (last + 2 < rows_.size() && last < index + most_unit_rows &&
                   is_whole(rows_[last + 1]) && body_.continues_header(last + 1, last > index) &&
                   !may_be_edge(last + 1))
                ++last;
        if (last > index && body_.width == 1)
            throw Failure(line_place(path_, rows_[last].line) + ": " + quote(rows_[last].cells[0]) +
                          " is not a number; if it names the column, give --skip-lines " +
                          std::to_string(rows_[last].line - 1) +
                          ", and if it is data, --header yes");
        if (last > index) {
            layout_.second_names = trimmed(rows_[index + 1].cells.first(body_.width));
            notice(lines_place(path_, rows_[index + 1].line, rows_[last].line) +
                   ": skipped as more of the header, such as units; --header yes reads it as data, "
                   "and --skip-lines as the names");
        }
        const std::vector<Record> &records = sample_.block.records;
        const auto next = std::ranges::find(records, rows_[last].line, &Record::line) + 1;
        layout_.line = next == records.end() ? sample_.block.next_line : next->line;
    }

    /// NumPy and SNAP write the names in a comment directly above the rows.
    void take_comment_as_header(size_t first_line) {
        const std::vector<Record> &records = sample_.block.records;
        const auto comment = std::ranges::find(records, first_line - 1, &Record::line);
        if (comment == records.end() || comment->kind != Record::Kind::comment)
            return;
        std::vector<std::string> names = trimmed(sample_.block.cells(*comment));
        const bool by_spaces = sample_.delimiter == runs_of_spaces;
        if (names[0].starts_with('#'))
            names[0] = std::string(trim(std::string_view(names[0]).substr(1)));
        else if (by_spaces || !names[0].starts_with('%'))
            return;
        if (by_spaces && names[0].empty())
            names.erase(names.begin());
        const auto is_value = [&](const std::string &name) {
            return spelling_of(name, options_) || name.find(':') != std::string::npos;
        };
        if (names.size() != layout_.names.size() || std::ranges::any_of(names, is_value) ||
            (names.size() == 1 && names[0].find(' ') != std::string::npos))
            return;
        layout_.names = std::move(names);
        layout_.header_line = comment->line;
        notice(line_place(path_, comment->line) +
               ": the comment is read as the header; --header no skips it");
    }

    void point_out_skipped(size_t table_line, size_t titles) const {
        size_t first = 0;
        size_t last = 0;
        for (const Record &record : sample_.block.records)
            if (record.line < table_line && record.kind != Record::Kind::blank) {
                first = first == 0 ? record.line : first;
                last = record.line;
            }
        if (first > 0)
            notice(lines_place(path_, first, last) +
                   (titles > 0 ? ": skipped as a title; --skip-lines says where the table begins"
                               : ": skipped as comments; --comments none reads them"));
    }

    const std::string &path_;
    const Sample &sample_;
    const std::vector<SampleRow> &rows_;
    const ReadOptions &options_;
    Content content_;
    Body body_;
    Layout layout_;
};

} // namespace

Layout find_layout(const Source &text, const ReadOptions &options, Content content) {
    auto delimiter = declared_delimiter(text.head(64));
    const size_t skipped = std::max<size_t>(options.skip_lines.value_or(0), delimiter ? 1 : 0);
    if (options.delimiter != ReadOptions::Delimiter::automatic)
        delimiter = delimiter_of(options.delimiter);
    const uint64_t offset = after_lines(text, 0, skipped);
    const Sample sample = delimiter ? Sample(text, offset, skipped + 1, *delimiter, options)
                                    : choose_delimiter(text, offset, skipped + 1, options, content);
    if (sample.rows.empty())
        throw Failure(text.name() + ": the file is empty" +
                      (skipped > 0 ? " after line " + std::to_string(skipped) : "") +
                      (sample.block.records.empty()
                           ? ""
                           : ", but for blank lines or comments (--comments none reads those)"));
    Layout layout = LayoutFinder(text.name(), sample, options, content).find();
    layout.offset = after_lines(text, offset, layout.line - skipped - 1);
    return layout;
}

} // namespace markov::cli::reading
