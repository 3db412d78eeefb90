// Advancing vectors by a given number of transitions.
#pragma once

#include "backend/backend.hpp"

namespace markov {

/// The matrix is squared `squarings` times, and the last power is applied `last_steps` times.
struct StepPlan {
    Index squarings = 0;
    Index last_steps = 0;
};

StepPlan plan_steps(Index states, Index vectors, Index steps);

/// Advances each row of `vectors`, which holds non-negative weights with a finite total.
Trace step(const Context &context, const Resident<Transitions> &chain, std::span<double> vectors,
           Index steps);

} // namespace markov
