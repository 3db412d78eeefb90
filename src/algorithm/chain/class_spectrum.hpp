// Chooses a solver for the eigenvalues of one class, and checks what it finds.
#pragma once

#include "algorithm/chain/class_matrix.hpp"
#include "algorithm/chain/eigenvalue.hpp"
#include "algorithm/chain/solve.hpp"

namespace markov {

/// The eigenvalues after the unit roots, by falling modulus: all, or at least the first `wanted`.
/// An iteration adds to `products` until that reaches the rules' limit.
Eigenvalues class_eigenvalues(const Context &context, const ClassMatrix &matrix, Index wanted,
                              const ConvergeRules &rules, Index &products);

} // namespace markov
