#include "cli/series.hpp"

#include "cli/messages.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>
#include <map>
#include <unordered_map>
#include <unordered_set>

namespace markov::cli {
namespace {

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char &letter : lower)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return lower;
}

/// A spreadsheet's closing row of totals would pass for one more observation.
void refuse_summary_row(const Table &table) {
    const std::unordered_set<std::string> labels{"total", "totals",  "grand total",
                                                 "sum",   "average", "mean"};
    const size_t last = table.rows() - 1;
    for (size_t column = 0; column < table.columns(); ++column) {
        const std::string_view cell = table.text(last, column).value_or("");
        if (!labels.contains(lower_case(cell.substr(0, cell.find(':')))))
            continue;
        size_t first_use = 0;
        while (first_use < last && table.text(first_use, column) != cell)
            ++first_use;
        if (first_use == last)
            throw Failure(table.place(last, column) + ": " + quote(cell) +
                          " marks a summary, not an observation; remove the row, or rename it");
    }
}

/// Whether a column rises or falls by 1 from each row to the next, as a year or an index does.
bool counts_rows(const Table &table, size_t column) {
    const auto value = [&](size_t row) {
        return parse_number(table.text(row, column).value_or("")).value_or(std::nan(""));
    };
    if (table.rows() < 4)
        return false;
    const double step = value(1) - value(0);
    for (size_t row = 1; row < table.rows(); ++row)
        if (value(row) - value(row - 1) != step)
            return false;
    return std::abs(step) == 1;
}

/// Every column but the sequence column, provided that all look like named observations.
std::vector<std::string> default_columns(const Table &table, const SeriesRequest &request) {
    std::vector<std::string> names = table.names();
    if (request.sequence)
        std::erase(names, *request.sequence);
    if (request.labels)
        std::erase(names, *request.labels);
    for (const std::string &name : request.covariates)
        std::erase(names, name);
    if (names.empty() && !request.covariates.empty())
        throw Failure(table.path() + ": no column is left to observe, beside the covariates");
    if (names.empty())
        throw Failure(table.path() + ": the " + (request.labels ? "label" : "sequence") +
                      " column is the only column");
    for (const std::string &name : names) {
        const size_t column = table.column(name);
        if (parse_number(name))
            throw Failure(table.header_place(column) +
                          ": the first line must name the columns; if this number is a name, "
                          "give it to --columns");
        const auto first = table.text(0, column);
        const bool is_text = !request.symbolic && first && !parse_number(*first);
        if (names.size() > 1 && (name.empty() || is_text || counts_rows(table, column)))
            throw Failure(table.header_place(column) +
                          ": this column looks like an index or a label; say which of " +
                          quote_list(names) + " hold the observations with --columns");
    }
    if (names.size() > 1 && (!request.symbolic || request.symbol_column))
        notice("using the columns " + quote_list(names) + "; choose others with --columns");
    return names;
}

std::vector<int64_t> sequence_lengths(const Table &table, size_t column) {
    std::vector<int64_t> lengths;
    std::unordered_set<std::string_view> seen;
    for (size_t row = 0; row < table.rows(); ++row) {
        const auto label = table.text(row, column);
        if (!label)
            throw Failure(table.place(row, column) + ": the sequence label is missing");
        if (row > 0 && label == table.text(row - 1, column))
            ++lengths.back();
        else if (seen.insert(*label).second)
            lengths.push_back(1);
        else
            throw Failure(table.place(row, column) + ": sequence " + quote(*label) +
                          " resumes after another; put the rows of each sequence together");
    }
    return lengths;
}

struct SymbolUse {
    size_t first_row = 0;
    size_t count = 0;
};
using SymbolUses = std::map<std::string_view, SymbolUse>;

/// Any text is a valid symbol, so a title, a footer or a slip of the keyboard would pass unseen.
void point_out_odd_symbols(const Table &table, size_t column, const SymbolUses &uses) {
    std::vector<std::string> rare;
    std::map<std::string, std::string_view> by_lower_case;
    size_t first_rare_row = table.rows();
    for (const auto &[symbol, use] : uses) {
        if (use.count == 1) {
            rare.emplace_back(symbol);
            first_rare_row = std::min(first_rare_row, use.first_row);
        }
        const std::string lower = lower_case(symbol);
        const std::string place = table.place(use.first_row, column);
        if (const auto [twin, is_new] = by_lower_case.emplace(lower, symbol); !is_new)
            notice(place + ": " + quote(symbol) + " and " + quote(twin->second) +
                   " are read as different symbols");
        if (lower == "null" || lower == "n/a" || lower == "#n/a" || lower == "?")
            notice(place + ": " + quote(symbol) + " is read as a symbol, not as a missing value");
    }
    if (!rare.empty())
        notice(table.place(first_rare_row, column) +
               ": read as symbols, though each occurs only once: " + quote_list(rare));
}

std::vector<std::string> sorted_symbols(const Table &table, size_t column, bool named_by_user) {
    SymbolUses uses;
    for (size_t row = 0; row < table.rows(); ++row)
        if (const auto symbol = table.text(row, column))
            ++uses.try_emplace(*symbol, SymbolUse{row, 0}).first->second.count;
    if (const auto use = uses.find(table.names()[column]); use != uses.end()) {
        const std::string problem =
            table.place(use->second.first_row, column) + ": the column's name is also a symbol";
        if (!named_by_user)
            throw Failure(problem + "; the first line must name the columns, and if it does, "
                                    "give the name to --columns");
        notice(problem);
    }
    point_out_odd_symbols(table, column, uses);

    std::vector<std::string> symbols;
    for (const auto &[symbol, use] : uses)
        symbols.emplace_back(symbol);
    sort_labels(symbols);
    return symbols;
}

std::vector<double> symbol_indices(const Table &table, size_t column,
                                   const std::vector<std::string> &symbols) {
    std::unordered_map<std::string_view, double> index_of;
    for (size_t index = 0; index < symbols.size(); ++index)
        index_of[symbols[index]] = static_cast<double>(index);
    std::vector<double> values(table.rows(), std::numeric_limits<double>::quiet_NaN());
    for (size_t row = 0; row < table.rows(); ++row) {
        const auto symbol = table.text(row, column);
        if (!symbol)
            continue;
        const auto found = index_of.find(*symbol);
        if (found == index_of.end())
            throw Failure(table.place(row, column) + ": " + quote(*symbol) +
                          " is not among the model's symbols, " + quote_list(symbols));
        values[row] = found->second;
    }
    return values;
}

std::vector<double> numbers(const Table &table, const std::vector<size_t> &columns) {
    std::vector<double> values;
    values.reserve(table.rows() * columns.size());
    for (size_t row = 0; row < table.rows(); ++row)
        for (const size_t column : columns)
            values.push_back(table.number(row, column));
    return values;
}

std::vector<double> known_states(const Table &table, size_t column) {
    std::vector<double> labels = numbers(table, {column});
    for (size_t row = 0; row < labels.size(); ++row)
        if (!std::isnan(labels[row]) && (labels[row] < 0 || labels[row] != std::rint(labels[row])))
            throw Failure(table.place(row, column) +
                          ": a label must be a state's number, counting from 0, or be left empty");
    return labels;
}

void read_numbers_and_symbols(const Table &table, const SeriesRequest &request, size_t position,
                              Series &series) {
    if (position >= series.columns.size())
        throw Failure(table.path() + ": the family lists at least " +
                      counted(static_cast<int64_t>(position) + 1, "column") + ", but was given " +
                      quote_list(series.names) + "; choose with --columns");
    const size_t symbolic = series.columns[position];
    series.symbols = request.symbols.empty()
                         ? sorted_symbols(table, symbolic, !request.columns.empty())
                         : request.symbols;
    const auto indices = symbol_indices(table, symbolic, series.symbols);
    for (size_t row = 0; row < table.rows(); ++row)
        for (const size_t column : series.columns)
            series.values.push_back(column == symbolic ? indices[row] : table.number(row, column));
}

void point_out_missing_values(const Table &table, const Series &series) {
    const auto is_missing = [](double value) { return std::isnan(value); };
    const size_t first = std::ranges::find_if(series.values, is_missing) - series.values.begin();
    if (first == series.values.size())
        return;
    const size_t width = series.columns.size();
    notice(table.place(first / width, series.columns[first % width]) + ": read as missing (" +
           counted(std::ranges::count_if(series.values, is_missing), "cell") + " in all)");
}

} // namespace

void sort_labels(std::vector<std::string> &labels) {
    const bool are_numbers = std::ranges::all_of(
        labels, [](const std::string &label) { return parse_number(label).has_value(); });
    std::vector<std::pair<double, std::string>> keyed;
    keyed.reserve(labels.size());
    for (std::string &label : labels) {
        const double value = are_numbers ? parse_number(label).value_or(0) : 0;
        keyed.emplace_back(value, std::move(label));
    }
    std::sort(keyed.begin(), keyed.end());
    for (size_t index = 0; index < labels.size(); ++index)
        labels[index] = std::move(keyed[index].second);
}

std::vector<std::string> family_entries(std::string_view family) {
    std::vector<std::string> entries(1);
    for (const char letter : family) {
        if (letter == ',')
            entries.emplace_back();
        else
            entries.back() += letter;
    }
    return entries;
}

std::optional<size_t> listed_symbol_column(std::string_view family) {
    const auto entries = family_entries(family);
    if (entries.size() == 1 || std::ranges::count(entries, "categorical") != 1)
        return std::nullopt;
    return std::ranges::find(entries, "categorical") - entries.begin();
}

markov_observations Series::observations() const {
    markov_observations result{};
    result.struct_size = sizeof result;
    result.values = markov_matrix(values.data(), MARKOV_FLOAT64, rows(), std::ssize(columns));
    result.lengths = lengths.data();
    result.sequences = std::ssize(lengths);
    result.labels = label_array.get();
    result.covariates = covariate_array.get();
    return result;
}

Series read_series(const Table &table, const SeriesRequest &request) {
    Series series;
    series.lengths = request.sequence ? sequence_lengths(table, table.column(*request.sequence))
                                      : std::vector{static_cast<int64_t>(table.rows())};
    const bool named = !request.columns.empty();
    series.names = named ? request.columns : default_columns(table, request);
    for (const std::string &name : series.names)
        series.columns.push_back(table.column(name));

    if (request.symbolic && request.symbol_column) {
        refuse_summary_row(table);
        read_numbers_and_symbols(table, request, *request.symbol_column, series);
    } else if (request.symbolic) {
        if (series.columns.size() != 1)
            throw Failure(table.path() + ": the symbols must be in one column; choose one of " +
                          quote_list(series.names) + " with --columns");
        const size_t column = series.columns[0];
        series.symbols =
            request.symbols.empty() ? sorted_symbols(table, column, named) : request.symbols;
        series.values = symbol_indices(table, column, series.symbols);
    } else {
        refuse_summary_row(table);
        series.values = numbers(table, series.columns);
    }
    if (request.labels) {
        series.labels = known_states(table, table.column(*request.labels));
        series.label_array = std::make_unique<markov_array>(
            markov_vector(series.labels.data(), MARKOV_FLOAT64, series.rows()));
    }
    for (const std::string &name : request.covariates)
        series.covariate_columns.push_back(table.column(name));
    if (!request.covariates.empty()) {
        series.covariates = numbers(table, series.covariate_columns);
        series.covariate_array = std::make_unique<markov_array>(
            markov_matrix(series.covariates.data(), MARKOV_FLOAT64, series.rows(),
                          std::ssize(request.covariates)));
    }
    point_out_missing_values(table, series);
    return series;
}

} // namespace markov::cli
