// The most that the tool reads, and that its options may ask for. docs/limits.md lists them.
#pragma once

#include "cli/messages.hpp"

namespace markov::cli {

/// In bytes, with its end and any further lines that a quoted cell spans.
inline constexpr size_t longest_line = 16 << 20;
inline constexpr size_t most_cells = 1 << 20;
inline constexpr int64_t most_output_values = int64_t{1} << 40;

[[noreturn]] inline void refuse_long_line(const std::string &place) {
    throw Failure(place + ": the line is longer than the limit of " +
                  std::to_string(longest_line >> 20) + " MiB");
}

/// Refuses an output of so many values in each dimension. `options` names those that set them.
inline void limit_output(const std::string &options, std::initializer_list<int64_t> extents) {
    int64_t room = most_output_values;
    for (const int64_t extent : extents)
        room /= extent > 0 ? extent : 1;
    if (room == 0)
        throw UsageError(options + ": the output would pass the limit of " +
                         std::to_string(most_output_values) + " values");
}

} // namespace markov::cli
