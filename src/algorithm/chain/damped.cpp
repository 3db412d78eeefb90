#include "algorithm/chain/damped.hpp"

#include "algorithm/chain/weights.hpp"

namespace markov {
namespace {

/// What rounding may hide of a residual: no sum in a step has more than a few hundred terms.
constexpr double residual_rounding = 64 * std::numeric_limits<double>::epsilon();

/// A step shrinks the distance between two distributions by the damping or more, so the error is at
/// most the sum of a geometric series.
double error_bound(double residual, double damping) {
    return (residual + residual_rounding) / (1 - damping);
}

} // namespace

bool damping_suffices(const Chain &chain, const ConvergeRules &rules) {
    const double damping = chain.damping();
    if (damping == 1 || chain.jumps().empty() || rules.method == MARKOV_CONVERGE_ELIMINATION)
        return false;
    const double last_residual =
        2 * std::pow(damping, static_cast<double>(rules.most_products - 1));
    return error_bound(last_residual, damping) <= rules.tolerance / 2;
}

Solved stationary_by_damping(const Context &context, const Chain &chain,
                             const ConvergeRules &rules) {
    Context exact = context;
    exact.precision = Precision::float64;
    const auto &[links, copies] = chain.links();
    const auto walker = context.backend.walker(exact, links, chain.jumps(), copies);
    // From here, a state that no restart leads to stays exactly 0.
    Solved solved{
        chain.jumps().kinds.front().landing,
        {.method = MARKOV_CONVERGE_ITERATION, .converged = false, .trace = walker->trace()}};
    Convergence &end = solved.convergence;
    walker->load(solved.values);
    while (!end.converged && end.products < rules.most_products) {
        walker->advance(1);
        ++end.products;
        end.residual = walker->last_change();
        end.error_estimate = error_bound(end.residual, chain.damping());
        end.converged = end.error_estimate <= rules.tolerance;
        if (end.error_estimate < 1 && !end.converged)
            context.progress.advance_to(std::log(end.error_estimate) / std::log(rules.tolerance));
        context.progress.poll();
    }
    // The residual is that of the vector before the last step.
    walker->retreat();
    walker->store(solved.values);
    normalise(solved.values, links.workers());
    return solved;
}

} // namespace markov
