#include "cli/reading/sample.hpp"

#include "cli/messages.hpp"
#include "cli/reading/columns.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace markov::cli::reading {
namespace {

constexpr size_t least_rows = 60;
constexpr size_t most_rows = 1000;
constexpr size_t most_bytes = 1 << 20;

bool holds_cells(const Record &record) {
    return record.kind != Record::Kind::blank && record.kind != Record::Kind::comment;
}

/// The signs that a delimiter is the right one.
struct Signs {
    explicit Signs(const Sample &sample) {
        size_t usual = 0;
        size_t pure = 0;
        size_t punctuated = 0;
        const SampleRow *previous = nullptr;
        for (const SampleRow &row : sample.rows) {
            if (sample.is_usual(row)) {
                if (previous != nullptr && !sample.is_usual(*previous) && with_numbers > 0)
                    is_regular = false;
                if (previous != nullptr && sample.is_usual(*previous) && previous->numbers == 0 &&
                    previous->words > 1)
                    has_header = true;
                if (usual == 0 && previous != nullptr && previous->cells.size() == 1)
                    is_under_one_cell = previous->words == 1 && !row.follows_blank;
                ++usual;
                with_numbers += row.numbers > 0 ? 1 : 0;
                pure += row.words == 0 ? 1 : 0;
                punctuated += row.cells[0].ends_with(',') || row.cells[0].ends_with(';') ? 1 : 0;
            }
            previous = &row;
        }
        is_pure = 2 * pure >= usual;
        is_punctuated = 2 * punctuated > usual;
        covers_all = usual == sample.rows.size();
    }

    auto rank() const { return std::tuple(is_pure, has_header, is_regular); }

    size_t with_numbers = 0;
    /// Most rows hold nothing but numbers.
    bool is_pure = false;
    bool has_header = false;
    /// No other row stands between the usual ones.
    bool is_regular = true;
    bool covers_all = false;
    bool is_under_one_cell = false;
    /// The first cells end in another delimiter.
    bool is_punctuated = false;
};

/// Spaces also stand within the labels of a single column.
bool is_plausible(const Sample &sample, Content content) {
    if (sample.width < 2 || sample.delimiter != runs_of_spaces)
        return sample.width >= 2;
    const Signs signs(sample);
    if (signs.is_punctuated || content != Content::series)
        return !signs.is_punctuated;
    if (signs.with_numbers == 0)
        return signs.covers_all;
    return signs.is_pure || signs.has_header || !signs.is_under_one_cell;
}

/// Whether rows such as 1,5 or 1 234, with no header of two names above them, are single numbers.
bool is_one_column(const Sample &split, const Sample &whole, const std::string &path,
                   const ReadOptions &options) {
    const Signs signs(split);
    const size_t numbers = Signs(whole).with_numbers;
    if (signs.has_header || numbers == 0 || 10 * numbers < 9 * signs.with_numbers)
        return false;
    if (split.delimiter == ',' && options.decimal == ReadOptions::Decimal::comma)
        return true;
    const auto example = std::ranges::find_if(
        split.rows, [&](const SampleRow &row) { return split.is_usual(row) && row.words == 0; });
    if (example == split.rows.end())
        return true;
    const auto line = std::ranges::find(whole.rows, example->line, &SampleRow::line);
    if (line == whole.rows.end() || line->numbers == 0)
        return false;
    const std::string subject = line_place(path, line->line) + ": " + quote(line->cells[0]);
    const std::string option = split.delimiter == ',' ? "--delimiter comma" : "--delimiter space";
    if (!signs.is_under_one_cell && numbers <= signs.with_numbers)
        throw Failure(subject + " may be one number or several; give --delimiter none or " +
                      option);
    notice(subject + " is read as one number; " + option + " splits it");
    return true;
}

} // namespace

Sample::Sample(const Source &text, uint64_t offset, size_t line, char delimiter,
               const ReadOptions &options)
    : delimiter(delimiter) {
    for (size_t size = 1 << 15;; size *= 4) {
        block.load(text, offset, size, line, {delimiter, options.comments});
        const size_t found = std::ranges::count_if(block.records, holds_cells);
        if (offset + size >= text.size() || found >= (size < most_bytes ? least_rows : 3) ||
            size > 16 * most_bytes)
            break;
    }
    std::map<size_t, size_t> weights;
    bool follows_blank = false;
    for (const Record &record : block.records) {
        follows_blank = follows_blank || record.kind == Record::Kind::blank;
        if (!holds_cells(record) || rows.size() == most_rows)
            continue;
        SampleRow row{record.line, block.cells(record), filled(block.cells(record))};
        for (const std::string_view cell : row.cells)
            if (!is_missing(trim(cell), options))
                ++(spelling_of(trim(cell), options) ? row.numbers : row.words);
        row.is_faulty = record.is_faulty();
        row.follows_blank = std::exchange(follows_blank, false);
        if (!row.is_faulty)
            weights[row.cells.size()] += row.numbers > 0 ? 3 : 1;
        rows.push_back(row);
    }
    for (const auto &[count, total] : weights)
        if (total >= weight) {
            width = count;
            weight = total;
        }
}

Sample choose_delimiter(const Source &text, uint64_t offset, size_t line,
                        const ReadOptions &options, Content content) {
    std::vector<Sample> samples;
    size_t heaviest = 0;
    // In order of precedence: a tab is seldom part of a cell, and a space often is.
    for (const char delimiter : {'\t', ';', ',', '|', runs_of_spaces}) {
        Sample sample(text, offset, line, delimiter, options);
        if (is_plausible(sample, content)) {
            heaviest = std::max(heaviest, sample.weight);
            samples.push_back(std::move(sample));
        }
    }
    Sample *best = nullptr;
    for (Sample &sample : samples)
        if (10 * sample.weight >= 7 * heaviest &&
            (best == nullptr || Signs(sample).rank() > Signs(*best).rank()))
            best = &sample;
    Sample whole(text, offset, line, no_delimiter, options);
    if (best == nullptr ||
        (content == Content::series && is_one_column(*best, whole, text.name(), options)))
        return whole;
    return std::move(*best);
}

} // namespace markov::cli::reading
