// Facts about this process and its machine.
#pragma once

#include "base/numbers.hpp"

#include <string>

namespace markov {

/// Changes in the child of a fork, where the parent's threads and OpenCL state are unusable.
unsigned fork_generation();

/// The cores that this process may run on.
int usable_cores();

Index physical_memory_bytes();

const std::string &processor_name();

} // namespace markov
