#pragma once

#include "algorithm/errors/surface.hpp"
#include "capi/arguments.hpp"

namespace markov {

/// Checks options.fixed and options.initial as a fit that continues from `model` does.
Constraints read_constraints(const char *fixed, std::int32_t initial, const markov_model *model);

} // namespace markov
