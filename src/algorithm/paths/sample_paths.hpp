#pragma once

#include "backend/backend.hpp"

namespace markov {

/// Fills each row of `paths` (count x rows) with a draw from the posterior, or -1 in an impossible
/// sequence, and returns the outcome of filtering. It adds (count + 1) x rows of work to the
/// progress.
Outcome sample_paths(const Context &context, const Resident<Hmm> &model, const Resident<Data> &data,
                     std::uint64_t seed, const ArrayView &paths);

} // namespace markov
