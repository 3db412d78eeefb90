#pragma once

#include "model/transitions.hpp"

namespace markov {

/// Estimates the steps in which a chain forgets its start by a factor of e, from a few dozen
/// matrix-vector products. It guides choices of warm-up and precision, and proves nothing.
double estimate_relaxation_time(const Transitions &transitions);

} // namespace markov
