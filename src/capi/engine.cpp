#include "capi/arguments.hpp"

using namespace markov;

markov_status markov_engine_create(const markov_engine_options *options, markov_engine **engine) {
    return guard([&] {
        auto &result = required(engine, "engine");
        result = new markov_engine{std::make_shared<Engine>(read_struct(options, "options"))};
    });
}

void markov_engine_destroy(markov_engine *engine) {
    delete engine;
}

markov_status markov_engine_set(markov_engine *engine, const char *name, const char *value) {
    return guard([&] {
        required(engine, "engine").engine->set(&required(name, "name"), &required(value, "value"));
    });
}

markov_status markov_engine_device_memory(const markov_engine *engine, int64_t *bytes) {
    return guard(
        [&] { required(bytes, "bytes") = required(engine, "engine").engine->device_memory(); });
}

markov_status markov_device_count(int64_t *count) {
    return guard([&] { required(count, "count") = std::ssize(list_devices()); });
}

markov_status markov_device_describe(int64_t index, markov_device_info *info) {
    return guard([&] {
        const StructOutput output(&required(info, "info"), "info");
        const auto devices = list_devices();
        if (index < 0 || index >= std::ssize(devices))
            reject("index is ", index, ", but there are ", devices.size(), " devices");
        const DeviceInfo &device = devices[index];
        markov_device_info value{};
        copy_text(value.id, index == 0 ? "cpu" : text("opencl:", index - 1));
        copy_text(value.name, device.name);
        copy_text(value.kind, device.kind);
        value.compute_units = device.compute_units;
        value.memory_bytes = device.memory_bytes;
        value.has_float64 = device.has_float64 ? 1 : 0;
        output.write(value);
    });
}
