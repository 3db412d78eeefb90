// The linear algebra of one covariance matrix. Matrices are square and in C order.
#pragma once

#include "base/array.hpp"

#include <optional>
#include <span>
#include <vector>

namespace markov {

/// A Gaussian seen through some of its columns. Each matrix is as large as the covariance.
struct Marginal {
    /// The lower Cholesky factor of the observed columns, with zeros elsewhere.
    std::vector<double> factor;
    /// Its inverse, likewise.
    std::vector<double> whitening;
    /// Takes the observed deviations from the mean to the expected missing ones.
    std::vector<double> regression;
    /// The covariance of the missing columns given the observed ones, with zeros elsewhere.
    std::vector<double> residual;
    /// The log-density at the mean.
    double log_normaliser = 0;
};

/// Empty if the covariance of the `observed` columns, which ascend, is not positive definite.
std::optional<Marginal> marginalise(std::span<const double> covariance, Index side,
                                    const std::vector<Index> &observed);

/// Raises the diagonal, in proportion, until the matrix is safely positive definite. Returns
/// whether it had to. The diagonal must be positive.
bool add_ridge_if_singular(std::span<double> covariance, Index side);

/// The trace of inverse(covariance) times `scatter`.
double whitened_trace(const Marginal &marginal, std::span<const double> scatter, Index side);

/// Whether a matrix is symmetric and positive semidefinite, to within float32's rounding.
bool is_scatter_matrix(std::span<const double> matrix, Index side);

/// The indices, as "[1][2]", of one of the matrices in an array of the given shape.
std::string place_of_matrix(const Shape &shape, Index index);

} // namespace markov
