#include "backend/opencl/limits.hpp"

#include "backend/opencl/layout.hpp"

#include <bit>

namespace markov::opencl {
namespace {

/// For each work-item of the largest group. multiply_tiles takes the most: up to 112.
constexpr Index local_bytes_per_item = 128;
/// The kernels of norm.cl take the most: 272.
constexpr Index least_argument_bytes = 512;

Index largest_group_of(const cl::Device &device) {
    return static_cast<Index>(std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                       device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0)));
}

bool is_before_1_2(std::string_view version, std::string_view language) {
    return version.starts_with(text(language, " 1.0")) ||
           version.starts_with(text(language, " 1.1"));
}

std::string shortfall_of(const cl::Device &device, Index local_bytes) {
    if (!has_float64(device))
        return "has no float64, which scores and statistics need";
    if (is_before_1_2(device.getInfo<CL_DEVICE_VERSION>(), "OpenCL") ||
        is_before_1_2(device.getInfo<CL_DEVICE_OPENCL_C_VERSION>(), "OpenCL C"))
        return "is older than OpenCL 1.2";
    if (device.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE)
        return "is not available";
    if (device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE)
        return "has no compiler";
    if ((device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() != CL_FALSE) !=
        (std::endian::native == std::endian::little))
        return "does not order bytes as the host does";
    struct Need {
        std::string_view what;
        Index has;
        Index least;
    };
    for (const auto &[what, has, least] :
         {Need{"work-items in a group", largest_group_of(device), small_group},
          Need{"bytes of local memory", local_bytes, small_group * local_bytes_per_item},
          Need{"bytes of arguments",
               static_cast<Index>(device.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>()),
               least_argument_bytes}})
        if (has < least)
            return text("allows ", has, " ", what, ", but the kernels need ", least);
    return "";
}

} // namespace

bool has_float64(const cl::Device &device) {
    return device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos;
}

Limits::Limits(const cl::Device &device)
    : local_bytes(static_cast<Index>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>())),
      memory_bytes(static_cast<Index>(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>())),
      largest_buffer(static_cast<Index>(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>())),
      address_bits(device.getInfo<CL_DEVICE_ADDRESS_BITS>()),
      shortfall(shortfall_of(device, local_bytes)) {
    const bool is_large = largest_group_of(device) >= large_group &&
                          local_bytes >= large_group * local_bytes_per_item;
    group = is_large ? large_group : small_group;
    // A signed offset must reach all of a buffer, and the pointers all the memory.
    if (address_bits < 64) {
        memory_bytes = std::min(memory_bytes, Index{1} << address_bits);
        largest_buffer = std::min(largest_buffer, (Index{1} << (address_bits - 1)) - 1);
    }
}

} // namespace markov::opencl
