#pragma once

#include "algorithm/chain/chain.hpp"
#include "backend/backend.hpp"
#include "base/matrix_view.hpp"

namespace markov {

/// The mean first-passage time from each row's state to each column's. It is infinite where arrival
/// is not certain, and where it is beyond float64's range.
Matrix<double> passage_times(const Context &context, const Chain &chain);

} // namespace markov
