// Starts and stopping for data whose states are partly or wholly known.
#pragma once

#include "algorithm/fit/round.hpp"

namespace markov {

/// Renumbers guessed labels to agree with what is known as far as they can, and then corrects the
/// rows that still do not.
void conform_labels(std::vector<Index> &labels, const KnownStates &known, Index states,
                    Random &random);

/// Whether every state is known and another M-step would change nothing, which takes no pass to
/// find. A family with hidden parts of its own, such as a mixture, gets there only by degrees.
bool is_settled_by_labels(const Problem &problem, Estimate &estimate);

} // namespace markov
