#include "io/document.hpp"

namespace markov {
namespace {

constexpr std::string_view format_name = "libmarkov";
constexpr std::uint64_t format_version = 1;

} // namespace

Fields::Fields(std::string_view source, std::string_view kind) : object_(parse_json(source)) {
    if (!object_.is_object())
        reject_json(object_, "the document", "an object");
    if (const Json format = take("format"); read_string(format, "format") != format_name)
        reject_json(format, "format", json_string(format_name));
    const Json version = take("version");
    if (!version.is_number_unsigned() || version.get<std::uint64_t>() == 0)
        reject_json(version, "version", "a whole number from 1");
    if (version.get<std::uint64_t>() > format_version)
        reject("version is ", version.dump(), ", which needs a newer libmarkov; this one reads ",
               "up to version ", format_version);
    if (const Json given = take("kind"); read_string(given, "kind") != kind)
        reject_json(given, "kind", json_string(kind));
}

Json Fields::take(const std::string &key) {
    if (!has(key))
        reject("the key \"", key, "\" is missing");
    Json value = std::move(object_[key]);
    object_.erase(key);
    return value;
}

void Fields::require_none_left() const {
    if (!object_.empty())
        reject("the key ", json_string(object_.begin().key()), " is unknown");
}

std::string read_string(const Json &value, std::string_view place) {
    if (!value.is_string())
        reject_json(value, place, "a string");
    auto result = value.get<std::string>();
    if (result.find('\0') != std::string::npos)
        reject_json(value, place, "a string without NUL");
    return result;
}

std::string header_lines(std::string_view kind) {
    return text("{\n", field_line("format", json_string(format_name)),
                field_line("version", text(format_version)), field_line("kind", json_string(kind)));
}

std::string field_line(std::string_view key, std::string_view value) {
    return text("  ", json_string(key), ": ", value, ",\n");
}

} // namespace markov
