// The long-run (time-average) distribution of a chain, and the choice of method.
#pragma once

#include "algorithm/chain/reach.hpp"
#include "algorithm/chain/solve.hpp"

namespace markov {

/// The residual and the estimate are L1 norms, for a total weight of 1.
struct LongRun {
    std::vector<double> distribution;
    markov_converge_method method = MARKOV_CONVERGE_ELIMINATION;
    bool converged = true;
    bool is_periodic = false;
    Index products = 0;
    double residual = 0;
    double error_estimate = 0;
    Trace trace;
};

/// Whether converge() will use the back end.
bool begins_by_iterating(const Reach &reach, const ConvergeRules &rules);

/// `start` holds non-negative weights, whose finite total the result keeps. `reach` is its own.
LongRun converge(const Context &context, const Resident<Transitions> &chain, const Reach &reach,
                 std::vector<double> start, const ConvergeRules &rules);

} // namespace markov
