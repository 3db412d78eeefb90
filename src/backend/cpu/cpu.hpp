#pragma once

#include "backend/backend.hpp"

namespace markov {

/// SIMD kernels on the context's threads, in the best instruction set that the processor has.
std::unique_ptr<Backend> make_cpu_backend();

/// Refuses a name that is no instruction set, or one that this processor or build lacks.
void require_instruction_set(std::string_view name);

/// `name`, or if that is empty the best one's.
std::string_view chosen_instruction_set(std::string_view name);

} // namespace markov
