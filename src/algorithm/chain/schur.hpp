// Dense eigenvalue problems. Eigen's solvers are slow to compile, so only schur.cpp has them.
#pragma once

#include "algorithm/chain/eigenvalue.hpp"

#include <Eigen/Core>

#include <functional>
#include <optional>

namespace markov {

/// In no order. Empty if the QR iteration fails.
std::vector<Complex> all_eigenvalues(const Eigen::MatrixXd &matrix, bool is_symmetric);

/// matrix = vectors * form * vectors'. The form is triangular but for a 2 x 2 block for each
/// conjugate pair.
struct Schur {
    Eigen::MatrixXd form;
    Eigen::MatrixXd vectors;
    /// In the order of the form's diagonal.
    std::vector<Complex> values;

    /// The least number of leading columns, from `count` up, that splits no block.
    Index whole_blocks(Index count) const {
        return count > 0 && count < form.rows() && form(count, count - 1) != 0 ? count + 1 : count;
    }
};

/// The eigenvalues ascend by `rank`. Nothing if the QR iteration fails.
std::optional<Schur> sorted_schur(const Eigen::MatrixXd &matrix,
                                  const std::function<double(Complex)> &rank);

} // namespace markov
