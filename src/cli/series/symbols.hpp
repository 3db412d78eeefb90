// A column whose cells name symbols.
#pragma once

#include "cli/series/columns.hpp"

namespace markov::cli {

/// Each row's index among `symbols`, or NaN. If there are none yet, they become those of the
/// column, sorted. Unless `trusts_header`, a column whose name is one of them is refused.
std::vector<double> read_symbol_column(const Columns &file, size_t column, bool trusts_header,
                                       std::vector<std::string> &symbols);

} // namespace markov::cli
