// Solves y (I - P) = b from products with P alone.
#pragma once

#include "base/numbers.hpp"

#include <functional>
#include <set>
#include <span>
#include <vector>

namespace markov {

struct KrylovProblem {
    /// Replaces x by x P, where P is stochastic or substochastic.
    std::function<void(std::span<double>)> multiply;
    /// The periods of P's closed classes, in each of which b must sum to zero.
    std::set<Index> periods;
    std::vector<double> b;
    /// The L1 norm of b - y (I - P) to reach.
    double target = 0;
    Index most_products = 0;
};

struct KrylovSolution {
    std::vector<double> y;
    bool met_target = false;
};

/// Restarted GMRES. It gives its best when the products run out or rounding halts it.
KrylovSolution solve_by_krylov(const KrylovProblem &problem);

} // namespace markov
