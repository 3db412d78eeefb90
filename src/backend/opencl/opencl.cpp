#include "backend/opencl/opencl.hpp"

#include "backend/lanes/float32.hpp"
#include "backend/opencl/calculator.hpp"
#include "backend/opencl/product.hpp"
#include "backend/opencl/program_cache.hpp"
#include "backend/opencl/swarm.hpp"
#include "backend/opencl/sweeper.hpp"
#include "backend/opencl/walker.hpp"

namespace markov {
namespace {

/// Recent PoCL with AVX-512 gives wrong float32 scores for 17 and 20 states. The cause is unknown,
/// and the same kernels are right there in float64, and in both precisions with AVX2.
bool has_wrong_float32(std::string_view device_name) {
    return device_name.starts_with("cpu-") && device_name.find("avx512") != std::string_view::npos;
}

class DeviceBackend final : public OpenClBackend {
public:
    explicit DeviceBackend(const opencl::FoundDevice &found)
        : device_(std::make_shared<opencl::Device>(found)) {}

    std::string device_name() const override { return device_->info().name; }
    Index held_bytes() const override { return device_->held_bytes(); }
    bool is_usable() const override { return !opencl::is_inherited(); }

    std::unique_ptr<Walker> walker(const Context &context, const Transitions &links,
                                   const Jumps &jumps, const Copies &copies) override {
        return opencl::checked(
            [&] { return opencl::make_walker(device_, context, links, jumps, copies); });
    }

    std::unique_ptr<Swarm> swarm(const Context &context, const Dynamics &dynamics,
                                 const SwarmShare &share) override {
        return opencl::checked(
            [&] { return opencl::make_swarm(*device_, context, dynamics, share); });
    }

    std::unique_ptr<Calculator> calculator(const Context &context) override {
        const bool must_widen = has_wrong_float32(device_->info().name);
        return opencl::make_calculator(device_, context,
                                       must_widen ? Precision::float64 : context.precision);
    }

private:
    Trace multiply_dense(const Context &context, const Transitions &matrix, const Copies &copies,
                         std::span<double> vectors, Index steps) override {
        opencl::checked(
            [&] { opencl::multiply(device_, context, matrix, copies, vectors, steps); });
        return {KernelShape::wide, context.precision};
    }

    std::unique_ptr<Sweeper> bind(const Context &context, const Job &job, KernelShape shape,
                                  Arithmetic arithmetic) override {
        if (arithmetic.precision == Precision::float32 && has_wrong_float32(device_->info().name))
            throw Float32Unfit();
        return opencl::checked(
            [&] { return opencl::make_sweeper(device_, context, job, shape, arithmetic); });
    }

    std::shared_ptr<opencl::Device> device_;
};

std::unique_ptr<OpenClBackend> open_listed(const std::vector<opencl::FoundDevice> &devices,
                                           Index index) {
    return opencl::checked([&] {
        if (devices.empty())
            fail(MARKOV_ERROR_DEVICE, "there is no OpenCL device for opencl:", index, ": ",
                 opencl::is_loadable() ? "no driver offers one"
                                       : "libOpenCL.so.1 cannot be loaded");
        if (index >= std::ssize(devices))
            fail(MARKOV_ERROR_DEVICE, "there is no device opencl:", index,
                 "; the last is opencl:", devices.size() - 1);
        if (!devices[index].is_usable())
            fail(MARKOV_ERROR_DEVICE, "opencl:", index, " (", devices[index].info.name, ") ",
                 devices[index].limits.shortfall);
        return std::make_unique<DeviceBackend>(devices[index]);
    });
}

std::vector<opencl::FoundDevice> find_all_devices() {
    opencl::Survey survey = opencl::find_devices();
    survey.require_whole();
    return std::move(survey.devices);
}

/// They head the list.
Index count_usable_gpus(const std::vector<opencl::FoundDevice> &devices) {
    return std::ranges::count_if(
        devices, [](const auto &device) { return device.is_usable() && device.is_gpu(); });
}

} // namespace

std::vector<DeviceInfo> list_opencl_devices() {
    std::vector<DeviceInfo> devices;
    for (const auto &device : find_all_devices())
        devices.push_back(device.info);
    return devices;
}

bool has_cached_programs() {
    const auto cache = opencl::ProgramCache::from_environment(true);
    return cache && !cache->is_empty();
}

std::unique_ptr<OpenClBackend> make_opencl_backend(Index index) {
    return open_listed(find_all_devices(), index);
}

std::unique_ptr<OpenClBackend> make_strongest_opencl_backend(Index node_rank) {
    const auto devices = find_all_devices();
    return open_listed(devices, node_rank % std::max<Index>(count_usable_gpus(devices), 1));
}

std::unique_ptr<OpenClBackend> make_gpu_backend(Index node_rank) {
    const opencl::Survey survey = opencl::find_devices();
    if (const Index gpus = count_usable_gpus(survey.devices); gpus > 0)
        return open_listed(survey.devices, node_rank % gpus);
    survey.require_whole();
    return nullptr;
}

} // namespace markov
