// The rows on which a search tries its starts.
#pragma once

#include "algorithm/fit/census.hpp"
#include "backend/resident.hpp"

namespace markov {

inline constexpr Index even_windows = 32;

/// Collective, and null on all but rank 0. Gives all the rows if `rows` is that many, and otherwise
/// about `rows`, at most half of them, in contiguous windows. Most are spread evenly, and a few
/// hold the extreme values, where a rare state would show. The ranks' shares count as one after
/// another, so it does not matter where they were cut.
std::unique_ptr<Resident<Data>> subsample(const Executor &executor, const Census &census,
                                          const Data &share, Index rows, std::uint64_t seed);

} // namespace markov
