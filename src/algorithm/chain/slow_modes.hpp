// Eigenvalues so near 1 that the rounding of a class's faster rates hides their distance from it.
#pragma once

#include "algorithm/chain/chain.hpp"
#include "algorithm/chain/eigenvalue.hpp"
#include "backend/backend.hpp"

namespace markov {

/// `values` are the leading eigenvalues of a class after its unit roots, with errors of rounding
/// relative to `scale`. Those near 1 are found again by elimination, if the class is small enough.
/// Returns whether every deficit then stands clear of rounding.
bool refine_slow_modes(const Context &context, const Chain &chain, Index group, double scale,
                       Eigenvalues &values);

} // namespace markov
