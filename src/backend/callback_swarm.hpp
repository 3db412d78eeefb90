// Particles that the caller's own code moves and weighs.
#pragma once

#include "backend/backend.hpp"

#include <markov/particles.h>

namespace markov {

/// The context that callbacks run in: that of the CPU, whatever the engine's device.
Context callback_context(const Context &context);

/// A sighting's values are the row as it was given. The uniform draws 2k and 2k + 1 are the u and v
/// of SwarmShare, with 7 as the counter's last word. Tallies hold products only `with_products`.
std::unique_ptr<Swarm> make_callback_swarm(const Context &context,
                                           const markov_particle_model &model,
                                           const SwarmShare &share, bool with_products);

} // namespace markov
