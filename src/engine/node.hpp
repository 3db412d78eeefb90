// How the ranks on one machine share it, without a word to each other.
#pragma once

#include "backend/backend.hpp"

#include <markov/executor.h>

namespace markov {

/// At least 1, and no more than the cores that this rank is bound to.
int share_of_cores(const markov_executor_info &place);

/// A rank's place in a list of OpenCL devices that has the GPUs first; 0 if it has none.
Index gpu_in_turn(std::span<const DeviceInfo> devices, Index node_rank);

} // namespace markov
