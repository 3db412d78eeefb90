#pragma once

#include "backend/calculator.hpp"

namespace markov::cpu {

/// In the context's precision and instruction set. Its bits do not depend on the thread count.
std::unique_ptr<Calculator> make_calculator(const Context &context);

} // namespace markov::cpu
