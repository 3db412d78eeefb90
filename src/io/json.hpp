// Strict JSON, and arrays of numbers in it. Faults are rejected with their place.
#pragma once

#include "model/parameters.hpp"

#include <nlohmann/json.hpp>

namespace markov {

using Json = nlohmann::json;

/// Json's destructor allocates if the value has children, and so ends the process when memory has
/// run out. This removes them first. For the same reason, never copy an array or an object.
struct DeleteJson {
    void operator()(Json *value) const noexcept;
};
using OwnedJson = std::unique_ptr<Json, DeleteJson>;

/// Beyond JSON's own rules, refuses duplicate keys and deep nesting.
OwnedJson parse_json(std::string_view source);

/// Rejects `value`, saying what it is and that it must be `wanted`.
[[noreturn]] void reject_json(const Json &value, std::string_view place, std::string_view wanted);

/// Reads a number, or nested arrays of numbers that are not ragged.
Parameter parameter_from_json(const Json &value, const std::string &name);

/// Nested arrays, with a line for each innermost one. Every bit reads back.
std::string parameter_to_json(const Parameter &parameter, const std::string &indent);

std::string json_string(std::string_view value);

} // namespace markov
