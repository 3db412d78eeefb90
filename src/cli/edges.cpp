#include "cli/edges.hpp"

#include "cli/messages.hpp"
#include "cli/series.hpp"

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

std::vector<size_t> default_columns(const Table &table) {
    const std::vector<std::string> &names = table.names();
    if (names.size() < 2 || names.size() > 3)
        throw Failure(table.path() + ": edges are from,to or from,to,weight, but the header has " +
                      quote_list(names) + "; choose with --columns");
    const bool is_reversed =
        (names[0] == "to" && names[1] == "from") || (names[0] == "target" && names[1] == "source");
    std::vector<size_t> columns{0, 1};
    if (is_reversed)
        std::swap(columns[0], columns[1]);
    if (names.size() == 3)
        columns.push_back(2);
    return columns;
}

/// Without a header, the first edge would be lost. Any other column would pass for weights.
void check_header(const Table &table, const std::unordered_map<std::string_view, int64_t> &labels) {
    const std::vector<std::string> &names = table.names();
    for (size_t column = 0; column < 2; ++column)
        if (parse_number(names[column]) ||
            (labels.contains(names[column]) && !(names[0] == "from" && names[1] == "to")))
            throw Failure(table.header_place(column) +
                          ": this looks like a state, but the first line must name the columns, "
                          "as from,to; if it does, give the names to --columns");
    if (names.size() == 3 && names[2] != "weight" && names[2] != "probability" &&
        names[2] != "count")
        notice(table.header_place(2) + ": read as the weights; choose others with --columns");
}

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
    std::unordered_map<std::string_view, int64_t> met;
    const auto read_state = [&](size_t row, size_t column) {
        const auto label = table.text(row, column);
        if (!label)
            throw Failure(table.place(row, column) + ": the state is missing");
        const auto [entry, is_new] = met.try_emplace(*label, std::ssize(met));
        if (is_new)
            edges.names.emplace_back(*label);
        return entry->second;
    };
    for (size_t row = 0; row < table.rows(); ++row) {
        edges.sources.push_back(read_state(row, chosen[0]));
        edges.targets.push_back(read_state(row, chosen[1]));
    }
    if (columns.empty())
        check_header(table, met);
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
