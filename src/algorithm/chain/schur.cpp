#include "algorithm/chain/schur.hpp"

#include "algorithm/symmetric_eigen.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>

namespace markov {
namespace {

using Eigen::MatrixXd;

Index block_size(const MatrixXd &form, Index first) {
    return first + 1 < form.rows() && form(first + 1, first) != 0 ? 2 : 1;
}

/// A block of one gives its value twice.
std::pair<Complex, Complex> block_values(const MatrixXd &form, Index first) {
    const Index last = first + block_size(form, first) - 1;
    const double half_gap = (form(first, first) - form(last, last)) / 2;
    const double coupling = last > first ? form(first, last) * form(last, first) : 0;
    const Complex root = std::sqrt(Complex(half_gap * half_gap + coupling));
    const double middle = form(last, last) + half_gap;
    return {middle + root, middle - root};
}

std::vector<Complex> diagonal_values(const MatrixXd &form) {
    std::vector<Complex> values;
    for (Index first = 0; first < form.rows(); first += block_size(form, first)) {
        const auto [one, other] = block_values(form, first);
        values.push_back(one);
        if (block_size(form, first) == 2)
            values.push_back(other);
    }
    return values;
}

/// Exchanges the block at `first` with the next, by Bai and Demmel's direct method. It declines if
/// their eigenvalues are too close for that to be accurate.
bool swap_blocks(Schur &schur, Index first) {
    MatrixXd &form = schur.form;
    const Index upper = block_size(form, first);
    const Index lower = block_size(form, first + upper);
    const Index both = upper + lower;
    const MatrixXd pair = form.block(first, first, both, both);
    // With pair = [A C; 0 B] and A X - X B = -C, the columns of [X; I] span B's subspace.
    MatrixXd sylvester = MatrixXd::Zero(upper * lower, upper * lower);
    Eigen::VectorXd right(upper * lower);
    for (Index column = 0; column < lower; ++column) {
        sylvester.block(column * upper, column * upper, upper, upper) =
            pair.topLeftCorner(upper, upper);
        for (Index row = 0; row < upper; ++row) {
            right(column * upper + row) = -pair(row, upper + column);
            for (Index other = 0; other < lower; ++other)
                sylvester(column * upper + row, other * upper + row) -=
                    pair(upper + other, upper + column);
        }
    }
    const Eigen::VectorXd solution = sylvester.fullPivLu().solve(right);
    MatrixXd subspace(both, lower);
    subspace << Eigen::Map<const MatrixXd>(solution.data(), upper, lower),
        MatrixXd::Identity(lower, lower);
    const MatrixXd turn = subspace.householderQr().householderQ();
    const MatrixXd turned = turn.transpose().lazyProduct(pair).eval().lazyProduct(turn);
    constexpr double rounding = 20 * std::numeric_limits<double>::epsilon();
    if (!(turned.bottomLeftCorner(upper, lower).norm() <= rounding * pair.norm()))
        return false;
    form.middleRows(first, both) =
        turn.transpose().lazyProduct(form.middleRows(first, both)).eval();
    for (MatrixXd *matrix : {&form, &schur.vectors})
        matrix->middleCols(first, both) = matrix->middleCols(first, both).lazyProduct(turn).eval();
    form.block(first + lower, first, upper, lower).setZero();
    return true;
}

} // namespace

std::vector<Complex> all_eigenvalues(const MatrixXd &matrix, bool is_symmetric) {
    if (is_symmetric) {
        const SymmetricEigen found = symmetric_eigen(matrix, Eigen::EigenvaluesOnly);
        if (!found.has_converged)
            return {};
        return {found.values.begin(), found.values.end()};
    }
    const Eigen::RealSchur<MatrixXd> solver(matrix, false);
    if (solver.info() != Eigen::Success)
        return {};
    return diagonal_values(solver.matrixT());
}

std::optional<Schur> sorted_schur(const MatrixXd &matrix,
                                  const std::function<double(Complex)> &rank) {
    const Eigen::RealSchur<MatrixXd> solver(matrix);
    if (solver.info() != Eigen::Success)
        return {};
    Schur schur{solver.matrixT(), solver.matrixU(), {}};
    const MatrixXd &form = schur.form;
    const auto rank_at = [&](Index first) { return rank(block_values(form, first).first); };
    for (Index next = 0; next < form.rows();) {
        Index place = next;
        next += block_size(form, next);
        while (place > 0) {
            const Index before = place - (place > 1 ? block_size(form, place - 2) : 1);
            if (rank_at(before) <= rank_at(place) || !swap_blocks(schur, before))
                break;
            place = before;
        }
    }
    schur.values = diagonal_values(form);
    return schur;
}

} // namespace markov
