// Printing a probability for each state.
#pragma once

#include "cli/output.hpp"
#include "cli/state_names.hpp"

namespace markov::cli {

/// The `count` most probable of `states`, in descending order. Ties keep the lower state first.
std::vector<int64_t> most_probable(std::vector<int64_t> states,
                                   const std::vector<double> &probabilities, int64_t count);

// Both give every state in order if `top` is 0, and otherwise so many of the most probable.

Json distribution_json(const StateNames &names, const std::vector<double> &probabilities,
                       int64_t top);

std::string distribution_csv(const StateNames &names, const std::vector<double> &probabilities,
                             int64_t top);

} // namespace markov::cli
