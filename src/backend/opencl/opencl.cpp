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

} // namespace

std::vector<DeviceInfo> list_opencl_devices() {
    std::vector<DeviceInfo> devices;
    for (const auto &device : opencl::find_devices())
        devices.push_back(device.info);
    return devices;
}

bool has_cached_programs() {
    const auto cache = opencl::ProgramCache::from_environment(true);
    return cache && !cache->is_empty();
}

std::unique_ptr<OpenClBackend> make_opencl_backend(Index index) {
    return opencl::checked([&] {
        const auto devices = opencl::find_devices();
        if (devices.empty())
            fail(MARKOV_ERROR_DEVICE, "there is no OpenCL device for opencl:", index, ": ",
                 opencl::is_loadable() ? "no driver offers one"
                                       : "libOpenCL.so.1 cannot be loaded");
        if (index >= std::ssize(devices))
            fail(MARKOV_ERROR_DEVICE, "there is no device opencl:", index,
                 "; the last is opencl:", devices.size() - 1);
        if (!devices[index].info.has_float64)
            fail(MARKOV_ERROR_DEVICE, "opencl:", index, " (", devices[index].info.name,
                 ") has no float64, which scores and statistics need");
        return std::make_unique<DeviceBackend>(devices[index]);
    });
}

} // namespace markov
