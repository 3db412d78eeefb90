#include "algorithm/chain/stationary.hpp"

#include "algorithm/chain/damped.hpp"
#include "algorithm/chain/flow.hpp"
#include "algorithm/chain/iterate.hpp"
#include "algorithm/chain/method.hpp"
#include "algorithm/chain/structure.hpp"
#include "algorithm/chain/weights.hpp"

namespace markov {

Convergence solve_class(const Context &context, const Chain &chain, Index group,
                        const ConvergeRules &rules, std::span<double> distribution) {
    const auto members = chain.classes().members(group);
    const Index real = std::ssize(real_members(chain, group));
    if (real == 1) {
        distribution[members.front()] = 1;
        Convergence exact;
        if (rules.method == MARKOV_CONVERGE_ITERATION)
            exact.method = rules.method;
        return exact;
    }
    const Resident<Transitions> &graph = chain.graph();
    Solved solved = solve_by_rules(
        graph.value, members, 1, rules,
        {[&](const Allowance &most) {
             return eliminate_for_stationary(context, graph.value, members, most);
         },
         [&] { return iterate_for_stationary(context, graph, members, real, rules); }});
    if (real < std::ssize(members))
        normalise(std::span(solved.values).first(real)); // Hubs take no time.
    for (Index member = 0; member < real; ++member)
        distribution[members[member]] = solved.values[member];
    context.progress.poll();
    return solved.convergence;
}

Solved stationary_distributions(const Context &context, const Chain &chain,
                                const ConvergeRules &rules) {
    if (damping_suffices(chain, rules))
        return stationary_by_damping(context, chain, rules);
    const Index closed = chain.classes().closed_count();
    Solved solved{std::vector<double>(chain.states()), {}};
    for (Index group = 0; group < closed; ++group)
        include(solved.convergence, solve_class(context, chain, group, rules, solved.values));
    const std::vector<double> net = net_flow(context, chain, solved.values);
    for (Index group = 0; group < closed; ++group) {
        double residual = 0;
        for (const Index state : real_members(chain, group))
            residual += std::abs(net[state]);
        solved.convergence.residual = std::max(solved.convergence.residual, residual);
    }
    return solved;
}

} // namespace markov
