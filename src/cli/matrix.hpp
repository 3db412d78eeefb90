// Turns a table or an array into the transition matrix of a chain.
#pragma once

#include "cli/table.hpp"

namespace markov::cli {

/// What a table printed to two places may miss by. The excess admits 0.33 three times over.
constexpr double largest_miss = 0.01 + 1e-12;

struct Matrix {
    /// Those in the file; without any, numbers.
    std::vector<std::string> names;
    /// Row after row. None is negative.
    std::vector<double> entries;
};

struct MatrixRules {
    /// Without it, a row must sum to 0 or to about 1; or each to about 100.
    bool any_sum = false;
    bool transpose = false;
};

/// Names the place of a row in the file, or of a column if the matrix is transposed.
using StatePlace = std::function<std::string(size_t state)>;

/// Applies the rules to the sums out of and into each state, and returns what the first come to:
/// 1, or 100 for percentages.
double check_sums(std::span<const double> out_of, std::span<const double> into, MatrixRules rules,
                  const std::string &path, const StatePlace &place);

/// Applies the rules to a matrix as the file has it.
Matrix checked(Matrix matrix, MatrixRules rules, const std::string &path, const StatePlace &place);

Matrix read_matrix(const Table &table, MatrixRules rules);
Matrix read_npy_matrix(const Source &source, const ReadOptions &options, MatrixRules rules);

} // namespace markov::cli
