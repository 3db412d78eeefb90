#pragma once

#include "backend/calculator.hpp"

namespace markov {

std::unique_ptr<Calculator> make_reference_calculator(const Context &context);

} // namespace markov
