// How well an estimated chain's data pins down its probabilities.
#pragma once

#include "algorithm/chain/evidence.hpp"

namespace markov {

enum class IntervalEnd { lower, upper };

/// The total of each row, of values that follow the entries of `links`.
std::vector<double> totals_by_row(const Transitions &links, std::span<const double> values);

/// One end of Wilson's score interval for each entry, with pseudo-counts taken as observations. A
/// row without weight has the interval from 0 to 1.
std::vector<double> interval_ends(const Transitions &links, const Evidence &evidence,
                                  IntervalEnd end);

} // namespace markov
