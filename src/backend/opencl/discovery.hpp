#pragma once

#include "backend/backend.hpp"
#include "backend/opencl/limits.hpp"

namespace markov::opencl {

// NOLINTNEXTLINE(bugprone-exception-escape): assigning a cl::Device reports a failed release
struct FoundDevice {
    cl::Device handle;
    DeviceInfo info;
    Limits limits;
    /// Of a usable device: whether it has memory of its own, and its compute units times its clock.
    std::pair<bool, Index> power;

    bool is_usable() const { return limits.shortfall.empty(); }
    bool is_gpu() const { return info.kind == "gpu"; }
};

struct Survey {
    /// The usable ones first, and among those the strongest. Empty without a loader or a driver.
    std::vector<FoundDevice> devices;
    /// How a driver failed to list its devices, or empty.
    std::string failure;

    /// Fails if a driver did, since the other devices would then have moved up the list.
    void require_whole() const;
};

Survey find_devices();

} // namespace markov::opencl
