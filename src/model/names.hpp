// Lists of names: of columns, symbols or states.
#pragma once

#include "base/numbers.hpp"

#include <span>
#include <string>

namespace markov {

/// Refuses names that are not UTF-8, that repeat, or that are neither none nor `expected`. `what`
/// is as "column", and `owner` as "model".
void check_name_list(std::span<const std::string> names, Index expected, std::string_view what,
                     std::string_view owner = "model");

/// For messages: as `state 3`, or with names `state 3 ("rain")`.
std::string mention_state(std::span<const std::string> names, Index state);

} // namespace markov
