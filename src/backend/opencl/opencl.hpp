#pragma once

#include "backend/lanes/lane_backend.hpp"

namespace markov {

class OpenClBackend : public LaneBackend {
public:
    std::string_view name() const final { return "opencl"; }
    bool overlaps_jobs() const final { return false; }

    virtual Index held_bytes() const = 0;
    /// False in a forked child.
    virtual bool is_usable() const = 0;
};

/// Those that can run the kernels first, and among those the strongest. Empty if there is no loader
/// or driver, or if OpenCL cannot be used here. Fails if a driver does.
std::vector<DeviceInfo> list_opencl_devices();

/// Whether a GPU is likely to find its programs compiled. It does not start OpenCL.
bool has_cached_programs();

/// Opens one of the listed devices, or fails with MARKOV_ERROR_DEVICE.
std::unique_ptr<OpenClBackend> make_opencl_backend(Index index);
/// The same for the strongest, except that the ranks of one machine take its GPUs in turn.
std::unique_ptr<OpenClBackend> make_strongest_opencl_backend(Index node_rank);
/// The same for a GPU, but null if there is none. Only this one passes over a driver that fails.
std::unique_ptr<OpenClBackend> make_gpu_backend(Index node_rank);

} // namespace markov
