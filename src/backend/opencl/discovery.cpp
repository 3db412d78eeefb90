#include "backend/opencl/discovery.hpp"

#include <mutex>
#include <tuple>

namespace markov::opencl {
namespace {

DeviceInfo describe(const cl::Device &device) {
    const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
    return {device.getInfo<CL_DEVICE_NAME>(),
            (type & CL_DEVICE_TYPE_CPU) != 0   ? "cpu"
            : (type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu"
                                               : "accelerator",
            device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
            static_cast<Index>(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()),
            device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos};
}

/// Vendors count compute units differently, so a card with its own memory outranks any other.
auto strength(const FoundDevice &device) {
    return std::tuple(device.info.has_float64, device.info.kind == "gpu",
                      device.handle.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_FALSE,
                      device.info.compute_units *
                          device.handle.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(),
                      device.info.memory_bytes);
}

/// A loader without drivers, or a driver without hardware, reports an error and not an empty list.
template <class Item, class List>
std::vector<Item> list_or_nothing(const List &list) {
    std::vector<Item> items;
    try {
        list(&items);
    } catch (const cl::Error &) {
        items.clear();
    }
    return items;
}

} // namespace

std::vector<FoundDevice> find_devices() {
    if (!is_loadable())
        return {};
    // Some drivers start up on their first query, and not safely from two threads.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return checked([] {
        std::vector<FoundDevice> found;
        for (const cl::Platform &platform :
             list_or_nothing<cl::Platform>([](auto *items) { cl::Platform::get(items); }))
            for (const cl::Device &device : list_or_nothing<cl::Device>(
                     [&](auto *items) { platform.getDevices(CL_DEVICE_TYPE_ALL, items); }))
                found.push_back({device, describe(device)});
        std::ranges::stable_sort(found, std::greater(), strength);
        return found;
    });
}

} // namespace markov::opencl
