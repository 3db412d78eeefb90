// The leading eigenvalues of a large class, by Stewart's Krylov-Schur iteration.
#pragma once

#include "algorithm/chain/class_matrix.hpp"
#include "algorithm/chain/eigenvalue.hpp"
#include "algorithm/chain/solve.hpp"

namespace markov {

/// The `wanted` eigenvalues after the unit roots and any that tie with the last, by falling
/// modulus. It holds `capacity` vectors: well over twice `wanted`, and fewer than the eigenvalues
/// after the unit roots. It adds to `products` until that reaches the rules' limit.
Eigenvalues arnoldi_eigenvalues(const Context &context, const ClassMatrix &matrix, Index wanted,
                                Index capacity, const ConvergeRules &rules, Index &products);

} // namespace markov
