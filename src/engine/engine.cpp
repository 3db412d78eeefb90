#include "engine/engine.hpp"

#include "backend/cpu/cpu.hpp"
#include "backend/opencl/opencl.hpp"
#include "backend/reference/reference.hpp"
#include "base/process.hpp"
#include "engine/handles.hpp"
#include "engine/node.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <utility>

namespace markov {
namespace {

constexpr Index most_threads = 4096;
/// After so many in a row, "auto" wastes no more time on its GPU.
constexpr int most_gpu_failures = 3;

std::string_view environment(const char *name) {
    const char *value = std::getenv(name);
    return value != nullptr ? value : "";
}

Index parse_count(std::string_view what, std::string_view value, Index least, Index most) {
    Index count = 0;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), count);
    if (error != std::errc() || end != value.data() + value.size() || count < least || count > most)
        reject(what, " is \"", value, "\", but must be a whole number from ", least, " to ", most);
    return count;
}

markov_executor_info place_of(const markov_engine_options &options) {
    return (options.executor != nullptr ? *options.executor->executor : Executor::single())
        .describe();
}

int thread_count(const markov_engine_options &options) {
    int requested = options.threads;
    if (requested < 0 || requested > most_threads)
        reject("options.threads is ", requested, ", but must be from 0 to ", most_threads);
    const std::string_view variable = environment("MARKOV_THREADS");
    if (requested == 0 && !variable.empty())
        requested = static_cast<int>(parse_count("MARKOV_THREADS", variable, 0, most_threads));
    return requested > 0 ? requested : share_of_cores(place_of(options));
}

Precision parse_precision(std::int32_t precision) {
    if (precision != MARKOV_PRECISION_FLOAT64 && precision != MARKOV_PRECISION_FLOAT32)
        reject("options.precision is ", precision, ", which is no markov_precision");
    return precision == MARKOV_PRECISION_FLOAT32 ? Precision::float32 : Precision::float64;
}

KernelShape parse_shape(std::string_view name) {
    const auto *const found = std::ranges::find(shape_names, name);
    if (found == shape_names.end())
        reject("shape is \"", name, "\", but must be auto, narrow, medium or wide");
    return static_cast<KernelShape>(found - shape_names.begin());
}

} // namespace

std::vector<DeviceInfo> list_devices() {
    std::vector<DeviceInfo> devices = list_opencl_devices();
    devices.insert(devices.begin(),
                   {processor_name(), "cpu", usable_cores(), physical_memory_bytes()});
    return devices;
}

Engine::Engine(const markov_engine_options &options)
    : precision_(parse_precision(options.precision)), pool_(thread_count(options)),
      node_rank_(place_of(options).node_rank) {
    constexpr std::string_view numbered = "opencl:";
    const std::string_view source = options.device != nullptr ? "options.device" : "MARKOV_DEVICE";
    const std::string_view device =
        options.device != nullptr ? options.device : environment("MARKOV_DEVICE");
    is_auto_ = device.empty() || device == "auto";
    if (is_auto_ || device == "cpu")
        host_ = make_cpu_backend();
    else if (device == "reference")
        host_ = make_reference_backend();
    else if (device == "opencl")
        opencl_ = make_strongest_opencl_backend(node_rank_);
    else if (device.starts_with(numbered))
        opencl_ =
            make_opencl_backend(parse_count(text("the number in ", source, " \"", device, "\""),
                                            device.substr(numbered.size()), 0, 1 << 20));
    else
        reject(source, " is \"", device,
               "\", but must be auto, cpu, opencl, opencl:N or reference");
}

Engine::~Engine() = default;

void Engine::set(std::string_view name, std::string_view value) {
    const bool is_auto = value == "auto";
    const auto count = [&] { return is_auto ? 0 : parse_count(name, value, 1, Index{1} << 62); };
    const std::lock_guard lock(mutex_);
    if (name == "instruction_set") {
        if (!is_auto)
            require_instruction_set(value);
        tuning_.instruction_set = is_auto ? "" : value;
    } else if (name == "shape") {
        tuning_.shape = is_auto ? std::nullopt : std::optional(parse_shape(value));
    } else if (name == "chunk_length") {
        tuning_.chunk_length = count();
    } else if (name == "band_states") {
        tuning_.band_states = count();
    } else if (name == "warm_up") {
        tuning_.warm_up = count();
    } else if (name == "device_memory") {
        tuning_.device_memory = count();
    } else {
        reject("name is \"", name,
               "\", but must be instruction_set, shape, chunk_length, band_states, warm_up or "
               "device_memory");
    }
}

Index Engine::device_memory() const {
    const std::lock_guard lock(mutex_);
    return opencl_ ? opencl_->held_bytes() : 0;
}

bool Engine::would_gain_from_gpu(const Workload &workload) const {
    const auto pays = [&](GpuState state) { return favours_gpu(workload, pool_.threads(), state); };
    if (opencl_)
        return opencl_->is_usable() && pays(GpuState::open);
    return !lacks_gpu_ && pays(GpuState::closed) &&
           (pays(GpuState::unbuilt) || has_cached_programs());
}

OpenClBackend *Engine::working_gpu() {
    if (gpu_failures_ >= most_gpu_failures)
        return nullptr;
    try {
        // OpenCL on a processor never beats the CPU back end.
        if (!opencl_)
            opencl_ = make_gpu_backend(node_rank_);
        lacks_gpu_ = !opencl_;
    } catch (const Error &) {
        ++gpu_failures_;
    }
    return opencl_.get();
}

Context Engine::context(Progress &progress) {
    const std::lock_guard lock(mutex_);
    return {host_ ? *host_ : *opencl_, precision_, tuning_, pool_, progress};
}

Placement Engine::place(const Workload &workload, Progress &progress) {
    Context usual = context(progress);
    const std::lock_guard lock(mutex_);
    if (is_auto_ && would_gain_from_gpu(workload)) {
        if (OpenClBackend *const gpu = working_gpu()) {
            auto fallback = std::make_unique<Fallback>(*gpu, *host_, gpu_failures_);
            Backend &backend = *fallback;
            return {std::move(fallback), {backend, precision_, tuning_, pool_, progress}};
        }
        usual.device_failed = !lacks_gpu_;
    }
    return {nullptr, std::move(usual)};
}

} // namespace markov
