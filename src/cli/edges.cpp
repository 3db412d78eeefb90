#include "cli/edges.hpp"

#include "cli/messages.hpp"
#include "cli/reading/header.hpp"
#include "cli/series.hpp"

#include <algorithm>
#include <unordered_map>

namespace markov::cli {
namespace {

std::vector<size_t> named_columns(const Table &table, const std::vector<std::string> &names) {
    if (names.size() < 2 || names.size() > 3)
        throw UsageError("--columns must name two or three, as from,to or from,to,weight");
    std::vector<size_t> columns;
    columns.reserve(names.size());
    for (const std::string &name : names)
        columns.push_back(table.column(name));
    return columns;
}

bool names_weights(std::string_view name) {
    const auto words = {"weight", "probability", "count"};
    return std::ranges::count(words, lower_case(name)) > 0;
}

/// Those with the usual names, wherever they stand; else all, in order.
std::vector<size_t> default_columns(const Table &table) {
    const std::vector<std::string> &names = table.names();
    const auto find = [&](auto has_name) -> size_t {
        return std::ranges::find_if(names, has_name) - names.begin();
    };
    std::vector<size_t> columns{find(reading::names_sources), find(reading::names_targets)};
    const bool are_named = std::max(columns[0], columns[1]) < names.size();
    const size_t weights = find(names_weights);
    if (are_named && weights < names.size())
        return {columns[0], columns[1], weights};
    if (names.size() < 2 || names.size() > 3 || weights < 2)
        throw Failure(table.path() + ": edges are from,to or from,to,weight, but the columns are " +
                      quote_list(names) + "; choose with --columns");
    if (!are_named)
        columns = {0, 1};
    if (names.size() == 2)
        return columns;
    const size_t other = 3 - columns[0] - columns[1];
    if (are_named && table.text(0, other) && !table.try_number(0, other)) {
        notice(table.header_place(other) + ": left out, since it does not hold weights");
        return columns;
    }
    if (table.has_header() && other != weights)
        notice(table.header_place(other) + ": read as the weights; choose others with --columns");
    columns.push_back(other);
    return columns;
}

/// Finds a string by a view of it.
struct HashText : std::hash<std::string_view> {
    using is_transparent = void;
};

std::vector<double> read_weights(const Table &table, size_t column) {
    std::vector<double> weights(table.rows());
    for (size_t row = 0; row < table.rows(); ++row) {
        weights[row] = table.number(row, column);
        if (!(weights[row] >= 0))
            throw Failure(table.place(row, column) + ": the weight is " +
                          (weights[row] < 0 ? "negative" : "missing"));
    }
    return weights;
}

} // namespace

Edges read_edges(const Table &table, const std::vector<std::string> &columns) {
    const auto chosen = columns.empty() ? default_columns(table) : named_columns(table, columns);
    Edges edges;
    // States are first numbered as they are met, so that each cell is looked up once.
    std::unordered_map<std::string, int64_t, HashText, std::equal_to<>> met;
    const auto read_state = [&](size_t row, size_t column) {
        const auto label = table.text(row, column);
        if (!label)
            throw Failure(table.place(row, column) + ": the state is missing");
        if (const auto entry = met.find(*label); entry != met.end())
            return entry->second;
        edges.names.emplace_back(*label);
        return met.emplace(*label, std::ssize(met)).first->second;
    };
    for (size_t row = 0; row < table.rows(); ++row) {
        edges.sources.push_back(read_state(row, chosen[0]));
        edges.targets.push_back(read_state(row, chosen[1]));
    }
    if (chosen.size() == 3)
        edges.weights = read_weights(table, chosen[2]);

    sort_labels(edges.names);
    std::vector<int64_t> sorted(met.size());
    for (int64_t state = 0; state < std::ssize(sorted); ++state)
        sorted[met.at(edges.names[state])] = state;
    for (std::vector<int64_t> *ends : {&edges.sources, &edges.targets})
        for (int64_t &state : *ends)
            state = sorted[state];
    return edges;
}

} // namespace markov::cli
