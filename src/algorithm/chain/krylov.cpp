#include "algorithm/chain/krylov.hpp"

#include <Eigen/Core>
#include <Eigen/Jacobi>

namespace markov {
namespace {

using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

constexpr Index restart_length = 100;
/// What I - P leaves of a unit vector is mere rounding if it is smaller than this.
constexpr double noise = 16 * std::numeric_limits<double>::epsilon();

/// Minimises |e1 - H c| while the Hessenberg matrix H grows by a column at a time.
class LeastSquares {
public:
    explicit LeastSquares(Index most)
        : triangle_(most + 1, most), side_(Vector::Unit(most + 1, 0)) {}

    Index size() const { return std::ssize(rotations_); }
    double residual() const { return std::abs(side_[size()]); }

    /// Refuses a column that would make the problem singular.
    bool add(Vector column) {
        const Index last = size();
        for (Index row = 0; row < last; ++row)
            column.applyOnTheLeft(row, row + 1, rotations_[row]);
        if (std::hypot(column[last], column[last + 1]) <= noise)
            return false;
        Eigen::JacobiRotation<double> rotation;
        rotation.makeGivens(column[last], column[last + 1]);
        rotations_.push_back(rotation.adjoint());
        column.applyOnTheLeft(last, last + 1, rotations_.back());
        side_.applyOnTheLeft(last, last + 1, rotations_.back());
        triangle_.col(last) = column;
        return true;
    }

    Vector solution() const {
        return triangle_.topLeftCorner(size(), size())
            .triangularView<Eigen::Upper>()
            .solve(side_.head(size()));
    }

private:
    Matrix triangle_;
    Vector side_;
    std::vector<Eigen::JacobiRotation<double>> rotations_;
};

/// GMRES can stall for ever where mass must drift a long way. Plain, slightly lazy steps cannot,
/// and lie in the same basis, so they are taken unless GMRES clearly gains, and gains more.
Vector choose_coefficients(const Matrix &hessenberg, const LeastSquares &fit) {
    constexpr double pace = 0.9;
    constexpr double clear_lead = 0.9;
    const Index size = fit.size();
    Vector plain = Vector::Zero(size);
    Vector residual = Vector::Unit(size + 1, 0);
    for (Index step = 0; step < size; ++step) {
        const Vector move = pace * residual.head(size);
        plain += move;
        residual -= hessenberg.topLeftCorner(size + 1, size) * move;
    }
    return fit.residual() < clear_lead * std::min(residual.norm(), 1.0) ? fit.solution() : plain;
}

class Solver {
public:
    explicit Solver(const KrylovProblem &problem)
        : problem_(problem), products_left_(problem.most_products),
          b_(Eigen::Map<const Vector>(problem.b.data(), std::ssize(problem.b))),
          y_(Vector::Zero(b_.size())), residual_(b_) {}

    KrylovSolution run() {
        for (const Index period : problem_.periods)
            if (!has_met_target() && period > restart_length / 4 && period < products_left_)
                average_over(period);
        while (!has_met_target() && products_left_ > 1 &&
               residual_.lpNorm<1>() > noise * y_.lpNorm<1>() && extend())
            residual_ = b_ - y_ + product(y_);
        return {{y_.data(), y_.data() + y_.size()}, has_met_target()};
    }

private:
    bool has_met_target() const { return residual_.lpNorm<1>() <= problem_.target; }

    Vector product(Vector x) {
        --products_left_;
        problem_.multiply({x.data(), static_cast<std::size_t>(x.size())});
        return x;
    }

    /// Replaces the residual by its mean over one period. That removes the eigenvalues around the
    /// unit circle, which may be more than a restart can resolve.
    void average_over(Index period) {
        const auto length = static_cast<double>(period);
        Vector moved = residual_;
        for (Index step = 1; step < period; ++step) {
            y_ += (1 - static_cast<double>(step) / length) * moved;
            moved = product(moved);
            residual_ += moved;
        }
        residual_ /= length;
    }

    /// One cycle, which leaves a product for the new residual. False if it found no direction.
    bool extend() {
        const Index most = std::min({restart_length, products_left_ - 1, Index{b_.size()}});
        const double reduction = std::max(problem_.target / residual_.lpNorm<1>() / 2, noise);
        const double length = residual_.stableNorm();
        Matrix basis(b_.size(), most + 1);
        Matrix hessenberg = Matrix::Zero(most + 1, most);
        LeastSquares fit(most);
        basis.col(0) = residual_ / length;
        for (Index last = 0; last < most && fit.residual() > reduction; ++last) {
            Vector next = basis.col(last) - product(basis.col(last));
            for (int pass = 0; pass < 2; ++pass) { // One pass of Gram-Schmidt is not accurate.
                const Vector overlap = basis.leftCols(last + 1).transpose() * next;
                next -= basis.leftCols(last + 1) * overlap;
                hessenberg.col(last).head(last + 1) += overlap;
            }
            const double novelty = hessenberg(last + 1, last) = next.norm();
            if (!fit.add(hessenberg.col(last)) || novelty <= noise)
                break;
            basis.col(last + 1) = next / novelty;
        }
        if (fit.size() == 0)
            return false;
        const Vector coefficients = length * choose_coefficients(hessenberg, fit);
        if (!coefficients.allFinite())
            return false;
        y_ += basis.leftCols(fit.size()) * coefficients;
        return true;
    }

    const KrylovProblem &problem_;
    Index products_left_;
    Vector b_;
    Vector y_;
    Vector residual_;
};

} // namespace

KrylovSolution solve_by_krylov(const KrylovProblem &problem) {
    return Solver(problem).run();
}

} // namespace markov
