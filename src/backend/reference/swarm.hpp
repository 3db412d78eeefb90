#pragma once

#include "backend/swarm.hpp"
#include "base/progress.hpp"

#include <memory>

namespace markov {

/// The definition of a swarm: one particle at a time.
std::unique_ptr<Swarm> make_reference_swarm(const Dynamics &dynamics, const SwarmShare &share,
                                            Progress &progress);

} // namespace markov
