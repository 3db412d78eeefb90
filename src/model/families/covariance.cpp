#include "model/families/covariance.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include <algorithm>
#include <numbers>

namespace markov {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Whitening then magnifies rounding by about 3e4 at most, which float64's promises allow.
constexpr double least_correlation_eigenvalue = 1e-9;

/// Spreads `block` over the given rows and columns of a square of zeros.
std::vector<double> embed(const Matrix &block, const std::vector<Index> &rows,
                          const std::vector<Index> &columns, Index side) {
    std::vector<double> square(side * side);
    Eigen::Map<Matrix>(square.data(), side, side)(rows, columns) = block;
    return square;
}

} // namespace

std::optional<Marginal> marginalise(std::span<const double> covariance, Index side,
                                    const std::vector<Index> &observed) {
    std::vector<Index> missing;
    for (Index column = 0; column < side; ++column)
        if (!std::ranges::binary_search(observed, column))
            missing.push_back(column);
    const auto count = std::ssize(observed);
    const Eigen::Map<const Matrix> whole(covariance.data(), side, side);
    if (count == 0) {
        const std::vector<double> zeros(side * side);
        return Marginal{zeros, zeros, zeros, {covariance.begin(), covariance.end()}};
    }
    const Eigen::LLT<Matrix> cholesky(Matrix(whole(observed, observed)));
    if (cholesky.info() != Eigen::Success)
        return std::nullopt;
    const Matrix factor = cholesky.matrixL();
    Matrix whitening = Matrix::Identity(count, count);
    cholesky.matrixL().solveInPlace(whitening);
    const Matrix loading = Matrix(whole(missing, observed)).lazyProduct(whitening.transpose());
    const Matrix residual = whole(missing, missing) - loading.lazyProduct(loading.transpose());
    return Marginal{embed(factor, observed, observed, side),
                    embed(whitening, observed, observed, side),
                    embed(loading.lazyProduct(whitening), missing, observed, side),
                    embed(residual, missing, missing, side),
                    -0.5 * static_cast<double>(count) * std::log(2 * std::numbers::pi) -
                        factor.diagonal().array().log().sum()};
}

bool add_ridge_if_singular(std::span<double> covariance, Index side) {
    Eigen::Map<Matrix> whole(covariance.data(), side, side);
    const auto is_safe = [&] {
        Matrix lowered = whole;
        lowered.diagonal() *= 1 - least_correlation_eigenvalue;
        return Eigen::LLT<Matrix>(lowered).info() == Eigen::Success;
    };
    // One ridge is enough, unless float32 statistics have left the matrix slightly indefinite.
    double ridge = 2 * least_correlation_eigenvalue;
    bool added = false;
    while (ridge < 1 && !is_safe()) {
        whole.diagonal() *= 1 + ridge;
        ridge *= 10;
        added = true;
    }
    return added;
}

double whitened_trace(const Marginal &marginal, std::span<const double> scatter, Index side) {
    const Eigen::Map<const Matrix> whitening(marginal.whitening.data(), side, side);
    const Eigen::Map<const Matrix> whole(scatter.data(), side, side);
    // Eigen 3.4.0 gives a wrong sum if the lazy product is left inside the reduction.
    const Matrix product = whitening.lazyProduct(whole);
    return product.cwiseProduct(whitening).sum();
}

bool is_scatter_matrix(std::span<const double> matrix, Index side) {
    constexpr double rounding = 1e-6;
    Matrix raised = Eigen::Map<const Matrix>(matrix.data(), side, side);
    for (Index a = 0; a < side; ++a)
        for (Index b = 0; b <= a; ++b) {
            const double scale = std::sqrt(raised(a, a)) * std::sqrt(raised(b, b));
            if (!(std::abs(raised(a, b) - raised(b, a)) <= rounding * scale) ||
                std::abs(raised(a, b)) > (1 + rounding) * scale)
                return false;
        }
    // A row whose diagonal entry is zero is all zero by now, so any positive entry may stand in.
    for (Index a = 0; a < side; ++a)
        raised(a, a) = raised(a, a) > 0 ? raised(a, a) * (1 + rounding) : 1;
    return Eigen::LLT<Matrix>(raised).info() == Eigen::Success;
}

std::string place_of_matrix(const Shape &shape, Index index) {
    return ArrayView(nullptr, MARKOV_FLOAT64, Shape(shape.begin(), shape.end() - 2), "")
        .place(index);
}

} // namespace markov
