#pragma once

#include "backend/opencl/device.hpp"

namespace markov::opencl {

/// Backend::swarm on a device.
std::unique_ptr<Swarm> make_swarm(Device &device, const Context &context, const Dynamics &dynamics,
                                  const SwarmShare &share);

} // namespace markov::opencl
