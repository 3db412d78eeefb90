#include "algorithm/chain/converge.hpp"

#include "algorithm/chain/elimination.hpp"
#include "algorithm/chain/flow.hpp"
#include "algorithm/chain/gth.hpp"
#include "algorithm/chain/iteration.hpp"
#include "algorithm/chain/weights.hpp"
#include "base/process.hpp"

#include <algorithm>

namespace markov {
namespace {

/// A class of this size is eliminated in a few seconds.
constexpr Index most_affordable_states = 4096;

/// After an iteration has failed, elimination is worth as much work as that was allowed.
bool elimination_can_rescue(const Reach &reach, Index states, const ConvergeRules &rules) {
    const EliminationCost cost = elimination_cost(reach);
    return rules.method == MARKOV_CONVERGE_AUTO && cost.bytes <= physical_memory_bytes() / 4 &&
           cost.multiply_adds / (states * states) <= rules.most_products;
}

} // namespace

bool begins_by_iterating(const Reach &reach, const ConvergeRules &rules) {
    if (rules.method != MARKOV_CONVERGE_AUTO)
        return rules.method == MARKOV_CONVERGE_ITERATION;
    return elimination_cost(reach).multiply_adds >
           gth_work(most_affordable_states, most_affordable_states);
}

LongRun converge(const Context &context, const Resident<Transitions> &chain, const Reach &reach,
                 std::vector<double> start, const ConvergeRules &rules) {
    const Transitions &transitions = chain.value;
    const double total = normalise(start);
    const bool iterates = begins_by_iterating(reach, rules);
    LongRun result;
    result.method = iterates ? MARKOV_CONVERGE_ITERATION : MARKOV_CONVERGE_ELIMINATION;
    result.is_periodic = std::ranges::any_of(
        reach.closed, [](const CommunicatingClass &group) { return group.period > 1; });
    if (total == 0) {
        result.distribution = std::move(start);
        return result;
    }

    if (iterates) {
        Iterated iterated = long_run_by_iteration(context, chain, reach, start, rules.tolerance,
                                                  rules.most_products);
        result.converged = iterated.error_estimate <= rules.tolerance;
        if (result.converged || !elimination_can_rescue(reach, transitions.states(), rules)) {
            result.distribution = std::move(iterated.distribution);
            result.error_estimate = iterated.error_estimate;
            result.products = iterated.products;
            result.trace = iterated.trace;
        } else {
            result.method = MARKOV_CONVERGE_ELIMINATION;
        }
    }
    if (result.method == MARKOV_CONVERGE_ELIMINATION) {
        result.distribution =
            long_run_by_elimination(transitions, reach, start, context.pool, context.progress);
        result.converged = true;
        // Without subtraction, rounding errors add up but are never magnified.
        result.error_estimate =
            static_cast<double>(transitions.states()) * std::numeric_limits<double>::epsilon();
    }
    result.residual =
        l1_norm(measure_flow(transitions, result.distribution, context.pool, context.progress).net);
    scale(result.distribution, total);
    return result;
}

} // namespace markov
