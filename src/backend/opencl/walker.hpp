#pragma once

#include "backend/opencl/device.hpp"

namespace markov::opencl {

/// Backend::walker on a device.
std::unique_ptr<Walker> make_walker(const std::shared_ptr<Device> &device, const Context &context,
                                    const Transitions &links, const Jumps &jumps,
                                    const Copies &copies);

} // namespace markov::opencl
