// Advancing vectors by a given number of transitions.
#pragma once

#include "algorithm/chain/chain.hpp"
#include "backend/backend.hpp"

namespace markov {

/// The matrix is squared `squarings` times, and the last power is applied `last_steps` times.
struct StepPlan {
    Index squarings = 0;
    Index last_steps = 0;
    /// In multiply-adds of a dense product.
    double cost = 0;
};

StepPlan plan_steps(const Chain &chain, Index vectors, Index steps);

/// Advances each row of `vectors`, which holds non-negative weights with a finite total.
Trace step(const Context &context, const Chain &chain, std::span<double> vectors, Index steps);

} // namespace markov
