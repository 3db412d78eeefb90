#include "io/stream_file.hpp"

#include "io/document.hpp"
#include "io/model_file.hpp"

#include <array>
#include <cinttypes>
#include <cstdio>

namespace markov {
namespace {

constexpr std::string_view stream_kind = "stream";

/// JSON has no numbers for these.
constexpr std::array<std::pair<std::string_view, double>, 3> special_numbers{
    {{"NaN", not_a_number}, {"Infinity", infinity}, {"-Infinity", -infinity}}};

std::string number_to_json(double value) {
    for (const auto &[name, special] : special_numbers)
        if (value == special || (std::isnan(value) && std::isnan(special)))
            return json_string(name);
    return parameter_to_json({"", {}, {value}}, "");
}

std::string list_to_json(const std::vector<double> &values) {
    std::string list;
    for (const double value : values)
        list += text(list.empty() ? "" : ", ", number_to_json(value));
    return text("[", list, "]");
}

double read_number(const Json &value, std::string_view place) {
    for (const auto &[name, special] : special_numbers)
        if (value.is_string() && value.get<std::string>() == name)
            return special;
    if (!value.is_number())
        reject_json(value, place, "a number");
    return value.get<double>();
}

std::vector<double> take_list(Fields &fields, const std::string &key) {
    const Json list = fields.take(key);
    if (!list.is_array())
        reject_json(list, key, "an array of numbers");
    std::vector<double> values;
    for (const Json &value : list)
        values.push_back(read_number(value, text(key, "[", values.size(), "]")));
    return values;
}

Index take_count(Fields &fields, const std::string &key) {
    const Json count = fields.take(key);
    if (!count.is_number_unsigned() || count.get<std::uint64_t>() > std::uint64_t{1} << 62)
        reject_json(count, key, "a whole number from 0 to 2^62");
    return count.get<Index>();
}

StreamState take_state(Fields &fields) {
    StreamState state{take_count(fields, "lag"),
                      take_count(fields, "steps"),
                      read_number(fields.take("log_likelihood"), "log_likelihood"),
                      read_number(fields.take("remainder"), "remainder"),
                      take_list(fields, "filtered"),
                      take_list(fields, "rows")};
    fields.require_none_left();
    if (std::isnan(state.log_likelihood + state.remainder))
        reject("log_likelihood and remainder do not add up to a number");
    return state;
}

} // namespace

std::string model_fingerprint(const Hmm &model) {
    std::uint64_t hash = 0xcbf29ce484222325; // FNV-1a
    for (const char byte : model_to_json(model))
        hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    std::array<char, 17> digits{};
    std::snprintf(digits.data(), digits.size(), "%016" PRIx64, hash);
    return digits.data();
}

std::string stream_to_json(const StreamState &state, std::string_view fingerprint) {
    return text(header_lines(stream_kind), field_line("model", json_string(fingerprint)),
                field_line("lag", text(state.lag)), field_line("steps", text(state.steps)),
                field_line("log_likelihood", number_to_json(state.log_likelihood)),
                field_line("remainder", number_to_json(state.remainder)),
                field_line("filtered", list_to_json(state.filtered)),
                "  \"rows\": ", list_to_json(state.rows), "\n}\n");
}

Stream stream_from_json(std::string_view source, std::string_view origin,
                        const Resident<Hmm> &model) {
    return read_document(source, origin, stream_kind, [&](Fields &fields) {
        const std::string saved = read_string(fields.take("model"), "model");
        if (const std::string own = model_fingerprint(model.value); saved != own)
            reject("the stream ran on another model; this one's fingerprint is ", own);
        return Stream(model, take_state(fields));
    });
}

} // namespace markov
