// Subtraction-free elimination of some of a matrix's states, dense or sparse, on the host. Results
// are accurate to rounding in every entry, however wide their range, except that underflow may
// add an error below 1e-200 to a probability.
#pragma once

#include "backend/matrix_product.hpp"

#include <optional>

namespace markov {

/// What an elimination may take. The defaults allow anything, and fail if memory does not.
struct Allowance {
    /// As in a dense product. One in sparse rows counts as many, for the time that it takes.
    double multiply_adds = infinity;
    double bytes = infinity;
};

// `states` ascend. Each function gives nothing if it would pass its allowance, and finds that out
// in a small share of the time that the allowance stands for. Its other costs grow with the entries
// in the rows of `states`, and not with the whole matrix, which may have millions of classes.

/// The stationary distribution of a closed class.
std::optional<std::vector<double>> eliminate_for_stationary(const HostContext &context,
                                                            const Transitions &graph,
                                                            std::span<const Index> states,
                                                            const Allowance &allowance);

/// As expected_rewards() in solve.hpp.
std::optional<std::vector<double>> eliminate_for_rewards(const HostContext &context,
                                                         const Transitions &graph,
                                                         std::span<const Index> states,
                                                         std::span<const double> rewards,
                                                         const Allowance &allowance);

/// As expected_visits() in solve.hpp.
std::optional<std::vector<double>> eliminate_for_visits(const HostContext &context,
                                                        const Transitions &graph,
                                                        std::span<const Index> states,
                                                        std::span<const double> starts,
                                                        const Allowance &allowance);

/// The probability of leaving `states` into each of `exits` groups, from one `start` over all the
/// matrix's states. `exit_of` gives the group of each state outside them that they lead to or that
/// the start holds. Unlike visits, it cannot overflow.
std::optional<std::vector<double>>
eliminate_for_exits(const HostContext &context, const Transitions &graph,
                    std::span<const Index> states, std::span<const double> start,
                    std::span<const Index> exit_of, Index exits, const Allowance &allowance);

} // namespace markov
