#pragma once

#include "backend/backend.hpp"
#include "backend/opencl/api.hpp"

namespace markov::opencl {

// NOLINTNEXTLINE(bugprone-exception-escape): assigning a cl::Device reports a failed release
struct FoundDevice {
    cl::Device handle;
    DeviceInfo info;
};

/// The devices of all platforms, the strongest first. Empty without a loader or a driver.
std::vector<FoundDevice> find_devices();

} // namespace markov::opencl
