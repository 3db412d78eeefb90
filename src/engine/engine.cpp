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

/// Null if there is none that works. OpenCL on a processor never beats the CPU back end.
std::unique_ptr<OpenClBackend> open_gpu(Index node_rank) {
    try {
        const auto devices = list_opencl_devices();
        return !devices.empty() && devices.front().kind == "gpu"
                   ? make_opencl_backend(gpu_in_turn(devices, node_rank))
                   : nullptr;
    } catch (const Error &) {
        return nullptr;
    }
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
        opencl_ = make_opencl_backend(gpu_in_turn(list_opencl_devices(), node_rank_));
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
    } else if (name == "warm_up") {
        tuning_.warm_up = count();
    } else if (name == "device_memory") {
        tuning_.device_memory = count();
    } else {
        reject("name is \"", name,
               "\", but must be instruction_set, shape, chunk_length, warm_up or device_memory");
    }
}

Index Engine::device_memory() const {
    const std::lock_guard lock(mutex_);
    return opencl_ ? opencl_->held_bytes() : 0;
}

Backend &Engine::choose(const Workload &workload) {
    if (!is_auto_)
        return host_ ? *host_ : *opencl_;
    const auto pays = [&](GpuState state) { return favours_gpu(workload, pool_.threads(), state); };
    if (opencl_ ? !pays(GpuState::open)
                : !pays(GpuState::closed) || !(pays(GpuState::unbuilt) || has_cached_programs()))
        return *host_;
    if (!std::exchange(has_sought_gpu_, true))
        opencl_ = open_gpu(node_rank_);
    return opencl_ && opencl_->is_usable() ? *opencl_ : *host_;
}

Context Engine::context(const Workload &workload, Progress &progress) {
    const std::lock_guard lock(mutex_);
    return {choose(workload), precision_, tuning_, pool_, progress};
}

} // namespace markov
