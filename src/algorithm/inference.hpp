// Scoring, filtering, smoothing, decoding and the E-step, as every back end runs them.
#pragma once

#include "backend/backend.hpp"

namespace markov {

/// Runs a job whose data has been checked. The rows of an impossible sequence become NaN or -1.
Outcome infer(const Context &context, const Job &job);

inline Context in_float64(Context context) {
    context.precision = Precision::float64;
    return context;
}

/// The sum of the sequences' scores.
double total_score(const Outcome &outcome);

/// Throws MARKOV_ERROR_IMPOSSIBLE, naming the first impossible sequence and its step.
void require_possible(const Outcome &outcome);

} // namespace markov
