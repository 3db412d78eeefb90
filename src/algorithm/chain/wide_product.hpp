// Matrix products in wide numbers.
#pragma once

#include "algorithm/chain/wide_number.hpp"
#include "backend/matrix_product.hpp"

namespace markov {

/// sum += left * right, accurate to rounding in every entry. `sum` shares no element with the
/// others.
void add_product(const HostContext &context, MatrixView<WideNumber> sum,
                 MatrixView<const double> left, MatrixView<const WideNumber> right);
void add_product(const HostContext &context, MatrixView<WideNumber> sum,
                 MatrixView<const WideNumber> left, MatrixView<const WideNumber> right);

} // namespace markov
