#include "io/document.hpp"

#include <array>
#include <cinttypes>
#include <cstdio>

namespace markov {
namespace {

constexpr std::string_view format_name = "libmarkov";
constexpr std::uint64_t format_version = 1;

/// JSON has no numbers for these.
constexpr std::array<std::pair<std::string_view, double>, 3> special_numbers{
    {{"NaN", not_a_number}, {"Infinity", infinity}, {"-Infinity", -infinity}}};

} // namespace

Fields::Fields(std::string_view source, std::string_view kind) : object_(parse_json(source)) {
    if (!object_->is_object())
        reject_json(*object_, "the document", "an object");
    if (const Json &format = take("format"); read_string(format, "format") != format_name)
        reject_json(format, "format", json_string(format_name));
    const Json &version = take("version");
    if (!version.is_number_unsigned() || version.get<std::uint64_t>() == 0)
        reject_json(version, "version", "a whole number from 1");
    if (version.get<std::uint64_t>() > format_version)
        reject("version is ", version.dump(), ", which needs a newer libmarkov; this one reads ",
               "up to version ", format_version);
    if (const Json &given = take("kind"); read_string(given, "kind") != kind)
        reject_json(given, "kind", json_string(kind));
}

const Json &Fields::take(const std::string &key) {
    if (!has(key))
        reject("the key \"", key, "\" is missing");
    taken_.insert(key);
    return object_->at(key);
}

void Fields::require_none_left() const {
    for (const auto &entry : object_->items())
        if (!taken_.contains(entry.key()))
            reject("the key ", json_string(entry.key()), " is unknown");
}

std::string read_string(const Json &value, std::string_view place) {
    if (!value.is_string())
        reject_json(value, place, "a string");
    auto result = value.get<std::string>();
    if (result.find('\0') != std::string::npos)
        reject_json(value, place, "a string without NUL");
    return result;
}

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
    const Json &list = fields.take(key);
    if (!list.is_array())
        reject_json(list, key, "an array of numbers");
    std::vector<double> values;
    for (const Json &value : list)
        values.push_back(read_number(value, text(key, "[", values.size(), "]")));
    return values;
}

Index take_count(Fields &fields, const std::string &key) {
    const Json &count = fields.take(key);
    if (!count.is_number_unsigned() || count.get<std::uint64_t>() > std::uint64_t{1} << 62)
        reject_json(count, key, "a whole number from 0 to 2^62");
    return count.get<Index>();
}

std::string fingerprint_text(std::uint64_t hash) {
    std::array<char, 17> digits{};
    std::snprintf(digits.data(), digits.size(), "%016" PRIx64, hash);
    return digits.data();
}

std::string header_lines(std::string_view kind) {
    return text("{\n", field_line("format", json_string(format_name)),
                field_line("version", text(format_version)), field_line("kind", json_string(kind)));
}

std::string field_line(std::string_view key, std::string_view value) {
    return text("  ", json_string(key), ": ", value, ",\n");
}

std::vector<Parameter> take_parameters(Fields &fields) {
    const Json &object = fields.take("parameters");
    if (!object.is_object())
        reject_json(object, "parameters", "an object");
    std::vector<Parameter> parameters;
    for (const auto &entry : object.items())
        parameters.push_back(parameter_from_json(entry.value(), entry.key()));
    return parameters;
}

std::string closing_parameters(const std::vector<Parameter> &parameters) {
    const std::string indent = "    ";
    std::string result = "  \"parameters\": {";
    std::string_view opening = "\n";
    for (const Parameter &parameter : parameters) {
        result += text(opening, indent, json_string(parameter.name), ": ");
        result += parameter_to_json(parameter, indent);
        opening = ",\n";
    }
    result += "\n  }\n}\n";
    return result;
}

} // namespace markov
