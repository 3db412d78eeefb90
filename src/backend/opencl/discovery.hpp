#pragma once

#include "backend/backend.hpp"
#include "backend/opencl/api.hpp"

namespace markov::opencl {

struct FoundDevice {
    cl::Device handle;
    DeviceInfo info;
};

/// The devices of all platforms, the strongest first. Empty without a loader or a driver.
std::vector<FoundDevice> find_devices();

} // namespace markov::opencl
