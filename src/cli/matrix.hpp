// Turns a table into the transition matrix of a chain.
#pragma once

#include "cli/table.hpp"

namespace markov::cli {

/// The entries, row after row, of a square table whose header gives each state a distinct name.
std::vector<double> read_matrix(const Table &table);

} // namespace markov::cli
