#pragma once

#include "algorithm/errors/surface.hpp"

#include <markov/assessment.h>

namespace markov {

/// Each list has an element for each entry of each parameter in turn.
struct StandardErrors {
    std::vector<double> errors;
    std::vector<markov_entry_kind> estimates;
    markov_standard_error_report report = {};
};

/// From the observed information, by second differences of scoring passes.
StandardErrors standard_errors(const Surface &surface);

} // namespace markov
