// What the families of counts and of distributions over a finite set share.
#pragma once

#include "model/emission.hpp"

#include <functional>

namespace markov {

/// float64 holds every integer up to here.
inline constexpr double largest_count = 0x1p53;

/// The M-step of a parameter with a distribution for each state, from counts_of(state) and the
/// prior of the parameter's name. Returns the states that have no counts of their own.
Index update_distributions(const std::function<std::span<const double>(Index)> &counts_of,
                           const UpdateRules &rules, Parameter &distributions);

/// Refuses data that is not whole numbers from 0 to 2^53.
void check_counts(const Data &data);

} // namespace markov
