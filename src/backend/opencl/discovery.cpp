#include "backend/opencl/discovery.hpp"

#include <mutex>
#include <tuple>

namespace markov::opencl {
namespace {

FoundDevice examine(const cl::Device &device) {
    const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
    const Limits limits(device);
    FoundDevice found{device,
                      {device.getInfo<CL_DEVICE_NAME>(),
                       (type & CL_DEVICE_TYPE_CPU) != 0   ? "cpu"
                       : (type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu"
                                                          : "accelerator",
                       device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(), limits.memory_bytes,
                       has_float64(device)},
                      limits,
                      {}};
    if (found.is_usable())
        found.power = {device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_FALSE,
                       found.info.compute_units * device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>()};
    return found;
}

/// Vendors count compute units differently, so a card with its own memory outranks any other.
auto strength(const FoundDevice &device) {
    return std::tuple(device.is_usable(), device.is_gpu(), device.power, device.info.memory_bytes);
}

/// A loader without drivers, or a driver without hardware, reports the error `none`.
template <class Id, class List>
std::vector<Id> list_ids(const char *call, cl_int none, const List &list) {
    cl_uint count = 0;
    cl_int status = list(0, nullptr, &count);
    if (status == none || (status == CL_SUCCESS && count == 0))
        return {};
    std::vector<Id> ids(status == CL_SUCCESS ? count : 0);
    if (status == CL_SUCCESS)
        status = list(count, ids.data(), nullptr);
    if (status != CL_SUCCESS)
        throw cl::Error(status, call);
    return ids;
}

void add_devices_of(cl_platform_id platform, Survey &survey) {
    const auto list = [&](cl_uint room, cl_device_id *ids, cl_uint *count) {
        return clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, ids, count);
    };
    std::string driver = "a driver";
    try {
        driver = text("the driver \"", cl::Platform(platform).getInfo<CL_PLATFORM_NAME>(), "\"");
        for (cl_device_id id : list_ids<cl_device_id>("clGetDeviceIDs", CL_DEVICE_NOT_FOUND, list))
            survey.devices.push_back(examine(cl::Device(id, true)));
    } catch (const cl::Error &error) {
        survey.failure = text("in ", driver, ", ", error.what(), " returned ", error.err());
    }
}

} // namespace

void Survey::require_whole() const {
    if (!failure.empty())
        fail(MARKOV_ERROR_DEVICE, "the OpenCL devices cannot all be listed: ", failure,
             "; mend that driver, or hide it from the loader");
}

Survey find_devices() {
    if (!is_loadable())
        return {};
    // Some drivers start up on their first query, and not safely from two threads.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return checked([] {
        Survey survey;
        for (cl_platform_id platform : list_ids<cl_platform_id>(
                 "clGetPlatformIDs", CL_PLATFORM_NOT_FOUND_KHR, clGetPlatformIDs))
            add_devices_of(platform, survey);
        std::ranges::stable_sort(survey.devices, std::greater(), strength);
        return survey;
    });
}

} // namespace markov::opencl
