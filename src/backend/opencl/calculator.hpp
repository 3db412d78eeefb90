#pragma once

#include "backend/calculator.hpp"
#include "backend/opencl/device.hpp"

namespace markov::opencl {

/// Backend::calculator on a device.
std::unique_ptr<Calculator> make_calculator(const std::shared_ptr<Device> &device,
                                            const Context &context, Precision precision);

} // namespace markov::opencl
