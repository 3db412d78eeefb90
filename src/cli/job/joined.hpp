#pragma once

#include "cli/input.hpp"

namespace markov::cli {

/// Files of one form as one input, end to end. `form` is their series without any rows.
Input join(std::vector<Input> parts, Series form);

} // namespace markov::cli
