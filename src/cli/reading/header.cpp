#include "cli/reading/header.hpp"

#include "cli/messages.hpp"
#include "cli/reading/columns.hpp"

#include <algorithm>
#include <cmath>

namespace markov::cli::reading {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> words) {
    std::string key = lower_case(name);
    std::erase_if(key, [](char byte) { return byte == '_' || byte == ' '; });
    for (const std::string_view suffix : {"id", "node", "state"})
        if (key.ends_with(suffix))
            key.resize(key.size() - suffix.size());
    return std::ranges::count(words, key) > 0;
}

} // namespace

bool names_sources(std::string_view name) {
    return is_one_of(name, {"from", "source", "src", "origin", "node1"});
}

bool names_targets(std::string_view name) {
    return is_one_of(name, {"to", "target", "dst", "dest", "destination", "node2"});
}

bool may_be_unit(std::string_view word) {
    const bool has_letters = std::ranges::any_of(word, [](char byte) {
        return static_cast<unsigned char>(byte) >= 'A' || byte == '%' || byte == '$' || byte == '-';
    });
    return has_letters && !is_spreadsheet_error(word) && !lower_case(word).ends_with("inf");
}

Body::Body(const std::string &path, const Sample &sample, const ReadOptions &options)
    : path_(path), sample_(sample), options_(options), kinds_(sample.width) {
    for (const SampleRow &row : sample.rows) {
        if (!sample.is_usual(row))
            continue;
        width = std::max(width, row.filled);
        for (size_t column = 0; column < row.filled; ++column) {
            const std::string_view text = trim(row.cells[column]);
            Kind &kind = kinds_[column];
            if (is_missing(text, options))
                continue;
            if (const auto number = spelling_of(text, options)) {
                ++kind.numbers;
                kind.fractions += number->value != std::rint(number->value) ? 1 : 0;
            } else {
                ++kind.words;
                ++kind.uses[text];
            }
        }
    }
    kinds_.resize(width);
    // A title and a header may add a word each.
    for (const Kind &kind : kinds_)
        is_numeric.push_back(kind.numbers > 0 && kind.numbers + 2 >= kind.words);
}

std::string_view Body::cell(size_t index, size_t column) const {
    const Cells cells = sample_.rows[index].cells;
    return column < cells.size() ? trim(cells[column]) : std::string_view();
}

bool Body::is_word(std::string_view text) const {
    return !is_missing(text, options_) && !spelling_of(text, options_);
}

size_t Body::uses(std::string_view word, size_t column) const {
    const auto found = kinds_[column].uses.find(word);
    return found == kinds_[column].uses.end() ? 0 : found->second;
}

bool Body::has_numbers() const {
    return std::find(is_numeric.begin(), is_numeric.end(), true) != is_numeric.end();
}

bool Body::looks_like_names(size_t index) const {
    const bool by_numbers = has_numbers();
    for (size_t column = 0; column < width; ++column) {
        if (by_numbers && is_numeric[column] && is_word(cell(index, column)))
            return true;
        if (!by_numbers && uses(cell(index, column), column) > 1)
            return false;
    }
    return !by_numbers && sample_.rows[index].words > 0;
}

/// As 0,1,2 or 2019,2020 do above fractions.
bool Body::counts_columns(size_t index) const {
    std::vector<double> values;
    for (size_t column = 0; column < width; ++column)
        if (const auto value = parse_number(cell(index, column))) {
            if (cell(index, column).find('.') != std::string_view::npos ||
                2 * kinds_[column].fractions < kinds_[column].numbers ||
                (!values.empty() && *value != values.back() + 1))
                return false;
            values.push_back(*value);
        }
    return values.size() > 1 || (width == 1 && cell(index, 0) == "0");
}

bool Body::is_header_of_edges(size_t index) const {
    const Cells cells = sample_.rows[index].cells;
    const auto has = [&](auto names) {
        return std::ranges::any_of(cells, [&](std::string_view text) { return names(trim(text)); });
    };
    if (has(names_sources) && has(names_targets) && sample_.rows[index].numbers == 0)
        return true;
    if (width < 2 || sample_.rows[index].numbers > 0)
        return width < 2;
    if (width > 2 && is_numeric[2] && is_word(cell(index, 2)))
        return true;
    for (const size_t column : {0, 1})
        if (uses(cell(index, column), 0) + uses(cell(index, column), 1) > 1)
            return false;
    if (!has_numbers())
        refuse(index);
    return true;
}

bool Body::is_header(size_t index, Content content) const {
    if (options_.header != ReadOptions::Header::automatic)
        return options_.header == ReadOptions::Header::yes;
    const SampleRow &row = sample_.rows[index];
    if (content == Content::edges)
        return is_header_of_edges(index);
    const bool has_empty_corner = row.filled > 1 && cell(index, 0).empty();
    if (content == Content::matrix)
        return has_empty_corner || row.cells.size() + 1 == width || row.words > 1 ||
               (row.words == 1 && (row.numbers == 0 || !is_word(cell(index, 0))));
    if (looks_like_names(index) || (row.cells.size() < width && row.numbers == 0))
        return true;
    // pandas leaves the index unnamed, and numbers the other columns from 0.
    if (has_empty_corner && cell(index, 1) == "0" &&
        cell(index, width - 1) == std::to_string(width - 2))
        return true;
    if (counts_columns(index))
        refuse(index);
    return false;
}

bool Body::continues_header(size_t index, bool may_be_empty) const {
    for (size_t column = 0; column < width; ++column) {
        const std::string_view text = cell(index, column);
        const Kind &kind = kinds_[column];
        if (text.find_first_of("0123456789") != std::string_view::npos)
            return false;
        if (!is_numeric[column] || (text.empty() && (may_be_empty || column == 0)))
            continue;
        if (!is_word(text) || !may_be_unit(text) || kind.words > 4 || uses(text, column) > 1)
            return false;
    }
    return has_numbers() && (may_be_empty || looks_like_names(index));
}

void Body::refuse(size_t index) const {
    const SampleRow &row = sample_.rows[index];
    throw Failure(line_place(path_, row.line) + ": " +
                  quote_list({row.cells.begin(), row.cells.end()}) +
                  " may be the header or the first row; give --header yes or --header no");
}

} // namespace markov::cli::reading
