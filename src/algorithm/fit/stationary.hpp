// The M-step of a chain that starts from its own stationary distribution.
#pragma once

#include "backend/backend.hpp"

namespace markov {

/// Empty if there are several.
std::vector<double> sole_stationary_distribution(const Transitions &transitions);

/// Moves the transitions of `model`, and its initial distribution with them, to the maximum of the
/// expected log-probability of the path. That has no closed form, so this climbs from the present
/// transitions or from `unconstrained`, whichever is better. Zeros stay, and the result is never
/// worse than the present one.
void maximise_stationary(Statistics &statistics, std::vector<double> unconstrained,
                         double least_probability, Hmm &model);

} // namespace markov
