// A general matrix product on the host.
#pragma once

#include "backend/backend.hpp"
#include "base/matrix_view.hpp"

namespace markov {

/// sum += left * right, for float or double, on the context's threads and in its instruction set,
/// whatever its back end. `sum` shares no element with the others. Results too small to be normal
/// numbers may become zero.
template <class Real>
void add_product(const Context &context, MatrixView<Real> sum, ConstMatrixView<Real> left,
                 ConstMatrixView<Real> right);

} // namespace markov
