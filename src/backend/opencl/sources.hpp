#pragma once

#include <string_view>

namespace markov::opencl {

/// The text of a file under kernels/, named without its ending. The build embeds them.
std::string_view kernel_source(std::string_view name);

} // namespace markov::opencl
