#include "cli/commands.hpp"
#include "cli/library.hpp"
#include "cli/output.hpp"

namespace markov::cli {

std::string devices(const Arguments &arguments) {
    // `markov devices --device D` tells whether D can be used.
    if (!arguments.device.empty())
        create_engine(arguments);

    int64_t count = 0;
    check(markov_device_count(&count));
    Json list = Json::array();
    TextRows rows{{"id", "kind", "compute units", "memory", "float64", "name"}};
    for (int64_t index = 0; index < count; ++index) {
        auto device = sized<markov_device_info>();
        check(markov_device_describe(index, &device));
        list.push_back({{"id", device.id},
                        {"name", device.name},
                        {"kind", device.kind},
                        {"compute_units", device.compute_units},
                        {"memory_bytes", device.memory_bytes},
                        {"has_float64", device.has_float64 != 0}});
        const double gibibytes = static_cast<double>(device.memory_bytes) / (1 << 30);
        rows.push_back({device.id, device.kind, std::to_string(device.compute_units),
                        rounded(gibibytes, std::chars_format::fixed, 1) + " GiB",
                        device.has_float64 ? "yes" : "no", device.name});
    }
    return arguments.json ? json_line({{"devices", list}}) : aligned(rows);
}

} // namespace markov::cli
