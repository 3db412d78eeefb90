#pragma once

#include "algorithm/chain/balance.hpp"

#include <Eigen/Core>

namespace markov {

/// (P - I) / scale() among the real states of one class. The diagonal comes from the other entries
/// of its row, so tiny rates keep their digits. A reversible class is put in its symmetric form,
/// which has the same eigenvalues: with drift, rounding would move those of P far.
class ClassMatrix {
public:
    /// `balance` has no weights for the class yet.
    ClassMatrix(const Chain &chain, Index group, Balance &balance);

    Index size() const { return diagonal_.size(); }
    /// The largest probability of leaving a state, or 1 if there is none.
    double scale() const { return scale_; }
    bool is_symmetric() const { return is_symmetric_; }
    Index period() const { return period_; }
    /// The eigenvalues of modulus 1: the period's roots of unity, if the class is closed.
    Index unit_roots() const { return is_closed_ ? period_ : 0; }

    /// Whether it is symmetric, and links only neighbours in the order of the states.
    bool is_tridiagonal() const;
    double diagonal(Index row) const { return diagonal_(row); }
    /// The leftmost entry of a row that is off the diagonal.
    double first_link(Index row) const { return values_[links_.starts[row]]; }

    Eigen::MatrixXd dense() const;
    /// With a column vector.
    Eigen::VectorXd product(const Eigen::Ref<const Eigen::VectorXd> &vector) const;
    void transpose();

    /// Makes `vector` orthogonal to the eigenvectors of the unit roots. Products that end with this
    /// have only the other eigenvalues.
    void deflate(Eigen::VectorXd &vector) const;

private:
    void read(const Chain &chain, Index group);
    void symmetrise();
    void find_unit_vectors(const Chain &chain, Index group, const Balance &balance);

    Workers workers_;
    Index period_;
    bool is_closed_;
    bool is_symmetric_ = false;
    double scale_ = 1;
    /// The links between different states. Rows may be empty.
    Sparsity links_;
    std::vector<double> values_;
    /// The rest is chances_ * landings_', with a column for each jump, and a diagonal.
    Eigen::MatrixXd chances_;
    Eigen::MatrixXd landings_;
    Eigen::VectorXd diagonal_;
    /// The probability of leaving the class from each state.
    Eigen::VectorXd leaks_;
    /// A unit vector over each phase's states. Together they span the unit roots' eigenvectors.
    std::vector<double> unit_vectors_;
    std::vector<std::int32_t> phases_;
};

} // namespace markov
