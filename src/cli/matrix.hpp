// Turns a table into the transition matrix of a chain.
#pragma once

#include "cli/table.hpp"

namespace markov::cli {

struct Matrix {
    /// Those of the header; without one, the numbers from 0.
    std::vector<std::string> names;
    /// Row after row. None is negative.
    std::vector<double> entries;
};

/// Unless `any_sum`, it refuses a row that sums neither to 0 nor to about 1.
Matrix read_matrix(const Table &table, bool any_sum);

} // namespace markov::cli
