// The seeded models and data that the benchmarks run on.
#pragma once

#include <markov/markov.h>

#include <cstdint>
#include <vector>

namespace bench {

/// A packed matrix of float64 or float32.
class Matrix {
public:
    Matrix() = default;
    Matrix(int64_t rows, int64_t columns, markov_type type = MARKOV_FLOAT64);

    void set(int64_t row, int64_t column, double value);
    [[nodiscard]] double at(int64_t row, int64_t column) const;
    [[nodiscard]] markov_array view() const;

private:
    int64_t rows_ = 0;
    int64_t columns_ = 0;
    std::vector<double> doubles_;
    std::vector<float> floats_;
};

enum class Kind {
    /// Diagonal Gaussians with means from N(0, 4); the true state is redrawn every 10 steps.
    gaussian,
    /// Logarithms of likelihoods that are uniform on (0, 1).
    given,
    /// Means of -0.15 and 0.15 and a stay of 0.9999, sampled from the model.
    sticky,
    /// Left-to-right from state 0, advancing with probability states / steps, sampled from the
    /// model.
    banded,
    /// Sparse transitions: each state stays with probability 0.6, or moves to one of 4 random
    /// others.
    /// The data is sampled from the model.
    sparse,
    /// Transitions alone.
    chain
};

struct Recipe {
    Kind kind;
    int64_t states;
    int64_t sequences;
    int64_t steps;
    int64_t features;
};

/// Unless the kind says otherwise, the start is uniform, variances are 1, and the transitions are
/// 0.9 I plus 0.1 of a random stochastic matrix.
struct Workload {
    std::vector<double> initial;
    Matrix transitions;
    Matrix means;
    Matrix variances;
    Matrix values;
    std::vector<int64_t> lengths;
    /// Only for sparse transitions, whose probabilities are then a column.
    std::vector<int64_t> starts;
    std::vector<int64_t> targets;
};

/// `type` is that of the bulk input: the observations, or a chain's matrix.
Workload generate(const Recipe &recipe, markov_type type);

} // namespace bench
