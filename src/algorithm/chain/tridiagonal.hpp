// The leading eigenvalues of a birth-death class. They crowd together, which defeats a Krylov
// iteration, but bisection finds each in time proportional to the states.
#pragma once

#include "algorithm/chain/class_matrix.hpp"
#include "algorithm/chain/eigenvalue.hpp"

namespace markov {

/// The `wanted` eigenvalues after the unit roots and one more, by falling modulus. The matrix is
/// tridiagonal, and has that many.
Eigenvalues tridiagonal_eigenvalues(const ClassMatrix &matrix, Index wanted, Progress &progress);

} // namespace markov
