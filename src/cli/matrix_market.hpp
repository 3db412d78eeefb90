// The Matrix Market exchange format.
#pragma once

#include "cli/edges.hpp"
#include "cli/matrix.hpp"

#include <variant>

namespace markov::cli {

bool is_matrix_market(const Source &text);

/// An array gives a matrix, and coordinates give edges. The states count from 1, as in the file.
/// A pattern has no sums to check.
std::variant<Matrix, Edges> read_matrix_market(const Source &text, MatrixRules rules);

} // namespace markov::cli
