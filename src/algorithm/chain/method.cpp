#include "algorithm/chain/method.hpp"

#include "base/process.hpp"

namespace markov {
namespace {

/// So many states are eliminated in about a second, however they fill in.
constexpr Index always_affordable_states = 4096;
constexpr double affordable_work = 2.5e10;
/// An iteration is rarely quicker than so many of elimination's multiply-adds for each entry.
constexpr double iteration_work_per_entry = 1000;
/// A failed iteration is worth the work of its products, each counted as at least this.
constexpr double least_product_work = 1e8;

Solved eliminated(std::vector<double> values, Index states, const ConvergeRules &rules) {
    Solved solved{std::move(values), {}};
    // Without subtraction, rounding errors add up but are never magnified.
    solved.convergence.error_estimate =
        static_cast<double>(states) * std::numeric_limits<double>::epsilon();
    solved.convergence.converged =
        !rules.counts_rounding || solved.convergence.error_estimate <= rules.tolerance;
    return solved;
}

} // namespace

bool may_iterate(Index states, const ConvergeRules &rules) {
    return rules.method == MARKOV_CONVERGE_ITERATION ||
           (rules.method == MARKOV_CONVERGE_AUTO && states > always_affordable_states);
}

Solved solve_by_rules(const Transitions &graph, std::span<const Index> states, Index rows,
                      const ConvergeRules &rules, const Methods &methods) {
    const Index count = std::ssize(states);
    if (!may_iterate(count, rules))
        return eliminated(methods.eliminate({}).value(), count, rules);
    if (rules.method == MARKOV_CONVERGE_ITERATION)
        return methods.iterate();

    Index entries = 0;
    for (const Index state : states)
        entries += graph.first_entry(state + 1) - graph.first_entry(state);
    const double product_work = static_cast<double>(entries) * static_cast<double>(rows);
    const double bytes = static_cast<double>(physical_memory_bytes()) / 4;
    const double at_first = std::max(affordable_work, iteration_work_per_entry * product_work);
    if (auto values = methods.eliminate({at_first, bytes}))
        return eliminated(std::move(*values), count, rules);
    Solved iterated = methods.iterate();
    const double at_last =
        static_cast<double>(rules.most_products) * std::max(product_work, least_product_work);
    if (!iterated.convergence.converged && at_last > at_first)
        if (auto values = methods.eliminate({at_last, bytes}))
            return eliminated(std::move(*values), count, rules);
    return iterated;
}

void include(Convergence &whole, const Convergence &part) {
    if (part.method == MARKOV_CONVERGE_ITERATION)
        whole.method = part.method;
    if (part.products > whole.products) {
        whole.products = part.products;
        whole.trace = part.trace;
    }
    whole.converged = whole.converged && part.converged;
    whole.residual = std::max(whole.residual, part.residual);
    whole.error_estimate = std::max(whole.error_estimate, part.error_estimate);
}

} // namespace markov
