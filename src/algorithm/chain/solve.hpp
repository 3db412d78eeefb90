// The linear systems of a chain, by elimination or by iteration.
#pragma once

#include "backend/backend.hpp"

#include <markov/chain.h>

namespace markov {

struct ConvergeRules {
    markov_converge_method method = MARKOV_CONVERGE_AUTO;
    double tolerance = 1e-10;
    Index most_products = 10'000;
    /// Whether an elimination's rounding counts against the tolerance. It does if the caller chose
    /// that. The default one must not fail a huge chain's most accurate answer.
    bool counts_rounding = false;
};

/// How a solve ended, as markov_converge_report tells it.
struct Convergence {
    markov_converge_method method = MARKOV_CONVERGE_ELIMINATION;
    bool converged = true;
    Index products = 0;
    double residual = 0;
    double error_estimate = 0;
    Trace trace;
};

struct Solved {
    std::vector<double> values;
    Convergence convergence;
};

// In these two, `inside` lists states in ascending order, each of which leads out of them in the
// end, and Q is the matrix among them. The given and the solved values are non-negative, in rows
// of inside.size(). A value beyond float64's range is infinite. The error estimate is of the
// largest error in a row, relative to the row's largest value. So is the residual, which is
// measured in a few of the rows.

/// Solves x = rewards + Q x for each row: the mean total reward from each state until leaving.
Solved expected_rewards(const Context &context, const Resident<Transitions> &graph,
                        std::span<const Index> inside, std::vector<double> rewards,
                        const ConvergeRules &rules);

/// Solves y = starts + y Q for each row: the mean visits to each state until leaving.
Solved expected_visits(const Context &context, const Resident<Transitions> &graph,
                       std::span<const Index> inside, std::vector<double> starts,
                       const ConvergeRules &rules);

} // namespace markov
