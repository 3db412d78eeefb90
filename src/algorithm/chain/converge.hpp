// The long-run (time-average) distribution of a chain.
#pragma once

#include "algorithm/chain/chain.hpp"
#include "algorithm/chain/solve.hpp"

namespace markov {

struct LongRun {
    /// The residual and the estimate are L1 norms, for a total weight of 1.
    Solved solved;
    /// Whether the start reaches a periodic closed class.
    bool is_periodic = false;
};

/// `start` holds non-negative weights, whose finite total the result keeps.
LongRun converge(const Context &context, const Chain &chain, std::vector<double> start,
                 const ConvergeRules &rules);

} // namespace markov
