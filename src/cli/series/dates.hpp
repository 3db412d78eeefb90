// Recognises dates and times, in order to leave them out and to tell which way they run.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace markov::cli {

/// A number that grows with time, for each way to read 01/02/03: day first, month first and year
/// first. NaN where that reading gives no date.
using Moment = std::array<double, 3>;

/// A date, a time of day or both, such as 2024-02-01T09:30Z, 1 Feb 2024, 01/02/24 or 2024Q1.
std::optional<Moment> parse_moment(std::string_view text);

/// Whether a number spells a month, a day or a time in digits alone, as 20240201 does.
bool is_compact_date(double value);

} // namespace markov::cli
