// The marks of a column's panel, in the colours of the decoded states.
#pragma once

#include "cli/report/chart.hpp"
#include "cli/report/time_axis.hpp"

namespace markov::cli::report {

constexpr int64_t most_joined_rows = 3 * TimeAxis::pixels;

/// A pale band for each stay, unless there are many.
Html tints(const Findings &findings, const TimeAxis &axis, double top, double height);

/// A line through the rows or, beyond `most_joined_rows`, the extremes in each pixel.
Html trace(const Findings &findings, const TimeAxis &axis, int64_t column, const Scale &y);

/// Marks the values beyond the scale, and adds a note of them.
Html outliers(const Findings &findings, const TimeAxis &axis, int64_t column, const Scale &y,
              Section &section);

} // namespace markov::cli::report
