#pragma once

#include "backend/lanes/sweep.hpp"
#include "backend/opencl/device.hpp"

namespace markov::opencl {

std::unique_ptr<Sweeper> make_sweeper(const std::shared_ptr<Device> &device, const Context &context,
                                      const Job &job, KernelShape shape, Arithmetic arithmetic);

} // namespace markov::opencl
