// The structs and flags that the host shares with the kernels.
#pragma once

#include "backend/opencl/api.hpp"

namespace markov::opencl::records {

using Long = cl_long;

#include "../../../kernels/records.cl"

} // namespace markov::opencl::records
