#pragma once

#include "backend/backend.hpp"

namespace markov {

/// Fills `paths` (count x rows) and `scores` (count x sequences) as markov_best_paths() describes,
/// and returns the outcome of decoding. It adds up to count x rows of work to the progress.
Outcome best_paths(const Context &context, const Resident<Hmm> &model, const Resident<Data> &data,
                   const ArrayView &paths, const ArrayView &scores);

} // namespace markov
