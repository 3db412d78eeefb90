// Turns a table into the weighted edges of a chain.
#pragma once

#include "cli/table.hpp"

#include <cstdint>

namespace markov::cli {

struct Edges {
    /// The labels on the edges, sorted.
    std::vector<std::string> names;
    std::vector<int64_t> sources;
    std::vector<int64_t> targets;
    /// Empty if the table has none.
    std::vector<double> weights;
};

/// `columns` names those of the source, the target and perhaps the weight. Empty means those
/// with the usual names, or else all.
Edges read_edges(const Table &table, const std::vector<std::string> &columns);

} // namespace markov::cli
