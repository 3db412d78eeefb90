// Eigen's solver is slow to compile, so it is instantiated once.
#pragma once

#include <Eigen/Core>

namespace markov {

struct SymmetricEigen {
    /// Ascending.
    Eigen::VectorXd values;
    /// A column for each value, if they were asked for.
    Eigen::MatrixXd vectors;
    bool has_converged;
};

/// Reads only the lower triangle.
SymmetricEigen symmetric_eigen(const Eigen::MatrixXd &matrix,
                               Eigen::DecompositionOptions wanted = Eigen::ComputeEigenvectors);

} // namespace markov
