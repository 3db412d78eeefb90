#include "algorithm/chain/arnoldi.hpp"

#include "algorithm/chain/schur.hpp"
#include "base/random.hpp"

namespace markov {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Keeps matrix * basis[:, :size] = basis[:, :size + 1] * projection[:size + 1, :size].
class KrylovSchur {
public:
    KrylovSchur(const Context &context, const ClassMatrix &matrix, Index wanted, Index capacity,
                const ConvergeRules &rules, Index &products)
        : context_(context), matrix_(matrix), rules_(rules), products_(products), wanted_(wanted),
          capacity_(capacity), basis_(matrix.size(), capacity_ + 1),
          projection_(MatrixXd::Zero(capacity_ + 1, capacity_)) {}

    // One start sees only one copy of a repeated eigenvalue. So what has converged is locked, and
    // the search begins again from a new vector, until the best that it finds is no better.
    Eigenvalues run() {
        Eigenvalues best(wanted_, {0, 1, false});
        Index locked = 0;
        double locked_deficits = infinity;
        draw_next_vector();
        while (expand() && decompose()) {
            const Index leading = count_leading();
            best.assign(values_.begin(), values_.begin() + leading);
            double deficits = 0;
            for (Index place = 0; place < wanted_; ++place)
                deficits += values_[place].deficit;
            const bool is_settled = has_converged(leading);
            if (is_settled && (wanted_ == 1 || deficits >= locked_deficits - allowed(0))) {
                if (wanted_ == 1 || is_outdone(locked, leading))
                    return best;
            } else if (is_settled) {
                locked = leading;
                locked_deficits = deficits;
                truncate(locked);
                projection_.row(size_).setZero();
                draw_next_vector();
                continue;
            }
            truncate(schur_.whole_blocks(std::min((leading + capacity_) / 2, size_)));
        }
        for (Eigenvalue &value : best)
            value.is_found = false;
        return best;
    }

private:
    Eigenvalue eigenvalue_of(Complex value) const {
        return Eigenvalue::from_shift(matrix_.scale() *
                                      (matrix_.is_symmetric() ? value.real() : value));
    }

    /// The error allowed in an eigenvalue. A small deficit is still wanted to several digits.
    double allowed(Index place) const {
        constexpr double share_of_deficit = 1e-7;
        constexpr double rounding = 8 * std::numeric_limits<double>::epsilon();
        return std::max(
            std::min(rules_.tolerance * matrix_.scale(), share_of_deficit * values_[place].deficit),
            rounding * matrix_.scale());
    }

    double residual(Index first, Index end) const {
        return matrix_.scale() * coupling_.segment(first, end - first).norm();
    }

    bool has_converged(Index count) const {
        for (Index place = 0; place < count; ++place)
            if (!(residual(place, place + 1) <= allowed(place)))
                return false;
        return count < size_;
    }

    /// The wanted values, and as many that tie with the last as there is room for.
    Index count_leading() const {
        Index count = std::min(wanted_, size_);
        while (count < std::min(size_, capacity_ / 2) &&
               values_[count].deficit <= values_[wanted_ - 1].deficit + allowed(wanted_ - 1))
            ++count;
        return schur_.whole_blocks(count);
    }

    /// Whether the best value of the new search is known well enough to rule out a better one.
    bool is_outdone(Index locked, Index leading) const {
        constexpr double margin = 1e-3;
        const double lead = values_[leading].deficit - values_[wanted_ - 1].deficit;
        return leading > locked || residual(leading, schur_.whole_blocks(leading + 1)) <=
                                       std::max(margin * lead, allowed(leading));
    }

    /// Gram-Schmidt twice over, against the first `count` vectors. Returns what it took off.
    VectorXd orthogonalise(VectorXd &vector, Index count) const {
        VectorXd total = VectorXd::Zero(count);
        for (int pass = 0; pass < 2; ++pass) {
            const VectorXd shares = basis_.leftCols(count).transpose() * vector;
            vector.noalias() -= basis_.leftCols(count) * shares;
            matrix_.deflate(vector);
            total += shares;
        }
        return total;
    }

    void draw_next_vector() {
        VectorXd vector(matrix_.size());
        for (double &value : vector)
            value = random_.uniform() - 0.5;
        orthogonalise(vector, size_);
        basis_.col(size_) = vector.normalized();
    }

    /// Fills the basis. False if the products had run out before it began, or too soon after.
    bool expand() {
        constexpr double breakdown = 1e-14;
        const Index before = size_;
        while (size_ < capacity_ && products_ < rules_.most_products) {
            VectorXd next = matrix_.product(basis_.col(size_));
            ++products_;
            projection_.col(size_).head(size_ + 1) = orthogonalise(next, size_ + 1);
            ++size_;
            if (const double length = next.norm(); length > breakdown) {
                projection_(size_, size_ - 1) = length;
                basis_.col(size_) = next / length;
            } else {
                draw_next_vector();
            }
            context_.progress.advance_to(static_cast<double>(products_) /
                                         static_cast<double>(rules_.most_products));
            context_.progress.poll();
        }
        return size_ > before && size_ > wanted_;
    }

    bool decompose() {
        auto schur = sorted_schur(projection_.topLeftCorner(size_, size_), [this](Complex value) {
            // Unlike the deficit, this tells apart estimates that lie outside the unit circle.
            return -(2 * value.real() + matrix_.scale() * std::norm(value));
        });
        if (!schur)
            return false;
        schur_ = std::move(*schur);
        // Moved in, since Eigen 3.4 frees a block twice if it runs out of memory while resizing.
        coupling_ =
            VectorXd(schur_.vectors.transpose() * projection_.row(size_).head(size_).transpose());
        values_.clear();
        for (const Complex value : schur_.values)
            values_.push_back(eigenvalue_of(value));
        return true;
    }

    /// Keeps the leading Schur vectors. Bands of rows need no second basis.
    void truncate(Index kept) {
        constexpr Index band = 1024;
        for (Index first = 0; first < basis_.rows(); first += band) {
            auto rows = basis_.middleRows(first, std::min(band, basis_.rows() - first));
            rows.leftCols(kept) = rows.leftCols(size_) * schur_.vectors.leftCols(kept);
        }
        basis_.col(kept) = basis_.col(size_);
        projection_.setZero();
        projection_.topLeftCorner(kept, kept) = schur_.form.topLeftCorner(kept, kept);
        projection_.row(kept).head(kept) = coupling_.head(kept);
        size_ = kept;
    }

    const Context &context_;
    const ClassMatrix &matrix_;
    const ConvergeRules &rules_;
    Index &products_;
    Index wanted_;
    Index capacity_;
    Random random_{0, Purpose::probe, 0};
    MatrixXd basis_;
    MatrixXd projection_;
    Index size_ = 0;
    /// Of the projection, with each Schur vector's residual and its eigenvalue of P.
    Schur schur_;
    VectorXd coupling_;
    Eigenvalues values_;
};

} // namespace

Eigenvalues arnoldi_eigenvalues(const Context &context, const ClassMatrix &matrix, Index wanted,
                                Index capacity, const ConvergeRules &rules, Index &products) {
    return KrylovSchur(context, matrix, wanted, capacity, rules, products).run();
}

} // namespace markov
