#include "algorithm/symmetric_eigen.hpp"

#include <Eigen/Eigenvalues>

namespace markov {

SymmetricEigen symmetric_eigen(const Eigen::MatrixXd &matrix, Eigen::DecompositionOptions wanted) {
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix, wanted);
    return {solver.eigenvalues(),
            wanted == Eigen::ComputeEigenvectors ? solver.eigenvectors() : Eigen::MatrixXd(),
            solver.info() == Eigen::Success};
}

} // namespace markov
