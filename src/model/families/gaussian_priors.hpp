// The conjugate prior of a Gaussian state: normal for the mean, and inverse Wishart (inverse gamma
// for a variance) for the covariance C. Up to a constant its logarithm is
//
//     -(scatter_weight log det C + trace(inverse(C) (scatter + means_weight d d'))) / 2,
//
// where d is the mean less `means`.
#pragma once

#include "model/priors.hpp"

namespace markov {

struct GaussianPriors {
    explicit GaussianPriors(const Priors &priors);

    /// For covariances that are variances, with a scatter for each state and column.
    static std::vector<PriorForm> forms(Index states, Index columns);
    /// For covariances that are matrices, of the given shape.
    static std::vector<PriorForm> forms(Index states, const Parameter &covariances);

    /// The bracketed sum above, for each of the matrices in `covariances`.
    std::vector<double> scatter_matrices(const Parameter &state_means,
                                         const Parameter &covariances) const;
    /// Refuses a scatter matrix that is not symmetric and positive semidefinite.
    void check_matrices(const Parameter &covariances) const;

    Prior means;
    Prior means_weight;
    Prior scatter;
    Prior scatter_weight;
};

} // namespace markov
