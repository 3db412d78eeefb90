#include "cli/series/symbols.hpp"

#include "cli/messages.hpp"
#include "cli/series.hpp"
#include "cli/series/words.hpp"

#include <cmath>
#include <deque>
#include <unordered_map>

namespace markov::cli {
namespace {

struct SymbolUse {
    std::string symbol;
    size_t first_row = 0;
    size_t count = 0;
};

/// Any text is a valid symbol, so a title, a footer or a slip of the keyboard would pass unseen.
void point_out_odd_symbols(const Columns &file, size_t column, bool trusts_header,
                           const std::deque<SymbolUse> &uses) {
    std::vector<std::string> rare;
    std::unordered_map<std::string, std::string_view> by_lower_case;
    size_t first_rare_row = file.rows();
    for (const SymbolUse &use : uses) {
        const auto place = [&] { return file.place(use.first_row, column) + ": "; };
        if (use.symbol == file.names()[column]) {
            const std::string problem = place() + "the column's name is also a symbol";
            if (!trusts_header)
                throw Failure(problem + "; say with --header yes or no whether the first line "
                                        "names the columns");
            notice(problem);
        }
        if (use.count == 1) {
            rare.push_back(use.symbol);
            first_rare_row = std::min(first_rare_row, use.first_row);
        }
        const std::string lower = lower_case(use.symbol);
        if (const auto [twin, is_new] = by_lower_case.emplace(lower, use.symbol); !is_new)
            notice(place() + quote(twin->second) + " and " + quote(use.symbol) +
                   " are read as different symbols");
        if (is_among(lower, {"null", "n/a", "#n/a", "?"}))
            notice(place() + quote(use.symbol) +
                   " is read as a symbol; --missing makes it a missing value");
    }
    if (!rare.empty())
        notice(file.place(first_rare_row, column) +
               ": read as symbols, though each occurs only once: " + quote_list(rare));
}

} // namespace

std::vector<double> read_symbol_column(const Columns &file, size_t column, bool trusts_header,
                                       std::vector<std::string> &symbols) {
    std::deque<SymbolUse> uses;
    std::unordered_map<std::string_view, size_t> index_of;
    for (const std::string &symbol : symbols) {
        uses.push_back({symbol});
        index_of.emplace(uses.back().symbol, uses.size() - 1);
    }
    std::vector<double> values(file.rows(), std::nan(""));
    for (size_t row = 0; row < values.size(); ++row) {
        const auto symbol = file.text(row, column);
        if (!symbol)
            continue;
        auto found = index_of.find(*symbol);
        if (found == index_of.end()) {
            uses.push_back({std::string(*symbol), row});
            if (!symbols.empty())
                throw Failure(file.place(row, column) + ": " + quote(uses.back().symbol) +
                              " is not among the model's symbols, " + quote_list(symbols));
            found = index_of.emplace(uses.back().symbol, uses.size() - 1).first;
        }
        ++uses[found->second].count;
        values[row] = static_cast<double>(found->second);
    }
    if (!symbols.empty())
        return values;

    point_out_odd_symbols(file, column, trusts_header, uses);
    for (const SymbolUse &use : uses)
        symbols.push_back(use.symbol);
    sort_labels(symbols);
    std::vector<double> sorted_index(symbols.size());
    for (size_t index = 0; index < symbols.size(); ++index)
        sorted_index[index_of[symbols[index]]] = static_cast<double>(index);
    for (double &value : values)
        if (!std::isnan(value))
            value = sorted_index[static_cast<size_t>(value)];
    return values;
}

} // namespace markov::cli
