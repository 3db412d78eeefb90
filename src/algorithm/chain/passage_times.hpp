#pragma once

#include "algorithm/chain/chain.hpp"
#include "backend/backend.hpp"
#include "base/matrix_view.hpp"

namespace markov {

/// Refuses a chain whose times, with the room to work them out, do not fit in memory.
void require_room_for_passage_times(Index states);

/// The mean first-passage time from each row's state to each column's. It is infinite where arrival
/// is not certain, and where it is beyond float64's range.
Matrix<double> passage_times(const Context &context, const Chain &chain);

} // namespace markov
