#pragma once

#include "backend/backend.hpp"

namespace markov {

/// The textbook recursions in float64 log space, one step after another. It shares nothing with
/// the lanes of the fast back ends, which it is there to check.
std::unique_ptr<Backend> make_reference_backend();

} // namespace markov
