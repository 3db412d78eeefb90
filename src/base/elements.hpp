// Copying between an array of any rank, strides and type, and packed reals.
#pragma once

#include "base/array.hpp"

namespace markov {

/// Reads `count` elements in C order, from position `first`. Real is float or double.
template <class Real>
void read_elements(const ArrayView &source, Index first, Index count, Real *target);

/// The reverse, for an array of reals.
template <class Real>
void write_elements(const Real *source, Index first, Index count, const ArrayView &target);

} // namespace markov
