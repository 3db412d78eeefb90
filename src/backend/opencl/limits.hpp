// What a device allows, and whether that is enough for the kernels.
#pragma once

#include "backend/opencl/api.hpp"
#include "base/numbers.hpp"

#include <limits>

namespace markov::opencl {

struct Limits {
    explicit Limits(const cl::Device &device);

    /// The work-items of the largest groups that are launched: `large_group` or `small_group`.
    Index group;
    Index local_bytes;
    Index memory_bytes;
    Index largest_buffer;
    Index address_bits;
    /// Why the device cannot run the kernels, to follow its name; or empty.
    std::string shortfall;
};

bool has_float64(const cl::Device &device);

/// For a count that kernels hold in an int.
inline cl_int as_int(Index count) {
    if (count > std::numeric_limits<cl_int>::max())
        fail(MARKOV_ERROR_OUT_OF_MEMORY, "the call is too large for an OpenCL device: a count of ",
             count, " does not fit its kernels' 32 bits");
    return static_cast<cl_int>(count);
}

} // namespace markov::opencl
