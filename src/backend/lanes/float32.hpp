// When float32 may run a hidden Markov model. A job is judged before it runs, each step while it
// runs, and the chunks afterwards; if any of them says no, the whole job runs in float64.
#pragma once

#include "backend/backend.hpp"

namespace markov {

/// Thrown when a float32 run finds that it cannot keep its bounds.
struct Float32Unfit : std::exception {};

/// float32 chunks are no longer than this, and repairs reach no further, so that the boundary
/// checks bound what a lane can remember.
inline constexpr Index longest_float32_chunk = 1024;

/// How far from zero a step's best log-density may be for float32 to keep its bounds on this job.
/// Empty if float32 should not be tried.
std::optional<double> float32_reach(const Job &job);

} // namespace markov
