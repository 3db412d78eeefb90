#include "engine/engine.hpp"

#include "backend/reference/reference.hpp"
#include "base/process.hpp"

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
    if (!device.empty() && device != "auto" && device != "reference")
        fail(MARKOV_ERROR_DEVICE, "the device \"", device, "\" is not in this build");
    host_ = make_reference_backend();
}

Engine::~Engine() = default;

void Engine::set(std::string_view name, std::string_view) {
    fail(MARKOV_ERROR_UNSUPPORTED, "the reference back end has no setting \"", name, "\"");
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
