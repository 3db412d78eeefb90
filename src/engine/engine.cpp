#include "engine/engine.hpp"

#include "backend/cpu/cpu.hpp"
#include "backend/reference/reference.hpp"
#include "base/process.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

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

int thread_count(int requested) {
    if (requested < 0 || requested > most_threads)
        reject("options.threads is ", requested, ", but must be from 0 to ", most_threads);
    const std::string_view variable = environment("MARKOV_THREADS");
    if (requested == 0 && !variable.empty())
        requested = static_cast<int>(parse_count("MARKOV_THREADS", variable, 0, most_threads));
    return requested > 0 ? requested : usable_cores();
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

Workload workload_of(const Hmm &model, const Data &data, Index passes) {
    return {model.states(), data.rows(), data.longest(),
            data.values().size() * data.values().element_bytes(), passes};
}

std::vector<DeviceInfo> list_devices() {
    return {{processor_name(), "cpu", usable_cores(), physical_memory_bytes()}};
}

Engine::Engine(const markov_engine_options &options)
    : precision_(parse_precision(options.precision)), pool_(thread_count(options.threads)) {
    const std::string_view device =
        options.device != nullptr ? options.device : environment("MARKOV_DEVICE");
    if (!device.empty() && device != "auto" && device != "cpu" && device != "reference")
        fail(MARKOV_ERROR_DEVICE, "the device \"", device, "\" is not in this build");
    host_ = device == "reference" ? make_reference_backend() : make_cpu_backend();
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
    return 0;
}

Backend &Engine::choose(const Workload &) {
    return *host_;
}

Context Engine::context(const Workload &workload, Progress &progress) {
    const std::lock_guard lock(mutex_);
    return {choose(workload), precision_, tuning_, pool_, progress};
}

} // namespace markov
