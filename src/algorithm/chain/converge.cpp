#include "algorithm/chain/converge.hpp"

#include "algorithm/chain/damped.hpp"
#include "algorithm/chain/flow.hpp"
#include "algorithm/chain/iterate.hpp"
#include "algorithm/chain/method.hpp"
#include "algorithm/chain/stationary.hpp"
#include "algorithm/chain/structure.hpp"
#include "algorithm/chain/weights.hpp"

namespace markov {
namespace {

/// The part of a chain that a start leads to. Both lists ascend.
struct Reach {
    std::vector<Index> transient_states;
    std::vector<Index> closed_classes;
};

Reach find_reach(const Chain &chain, std::span<const double> start) {
    const Classes &classes = chain.classes();
    if (classes.closed_count() == 1)
        return {{}, {0}}; // The way there does not matter.
    StateSet seeds(start.size());
    for (std::size_t state = 0; state < start.size(); ++state)
        seeds[state] = start[state] > 0;
    Reach reach;
    for (const Index state : list_states(reached_from(chain.graph().value, std::move(seeds)))) {
        const Index group = classes.class_of(state);
        if (!classes.is_closed(group))
            reach.transient_states.push_back(state);
        else if (state == classes.members(group).front())
            reach.closed_classes.push_back(group);
    }
    return reach;
}

/// The probability of ending in each of the closed classes that are reached.
Solved weigh_classes(const Context &context, const Chain &chain, const Reach &reach,
                     std::span<const double> start, const ConvergeRules &rules) {
    const Index exits = std::ssize(reach.closed_classes);
    if (exits == 1)
        return {{1}, {}};
    const Transitions &graph = chain.graph().value;
    const auto &inside = reach.transient_states;
    std::vector<Index> exit_of(graph.states(), -1);
    std::vector<double> held(exits);
    for (Index exit = 0; exit < exits; ++exit) {
        CompensatedSum sum;
        for (const Index state : chain.classes().members(reach.closed_classes[exit])) {
            exit_of[state] = exit;
            sum.add(start[state]);
        }
        held[exit] = sum.value();
    }
    if (inside.empty())
        return {std::move(held), {}};
    return solve_by_rules(
        graph, inside, 1, rules,
        {[&](const Allowance &most) {
             return eliminate_for_exits(context, graph, inside, start, exit_of, exits, most);
         },
         [&] { return iterate_for_exits(context, graph, inside, start, exit_of, exits, rules); }});
}

/// `start` sums to 1.
LongRun converge_by_classes(const Context &context, const Chain &chain, std::vector<double> start,
                            ConvergeRules rules) {
    start.resize(chain.graph().value.states());
    const Reach reach = find_reach(chain, start);
    if (reach.closed_classes.size() > 1 && !reach.transient_states.empty())
        rules.tolerance /= 2; // The errors of the weights and of the classes add up.
    const Solved weights = weigh_classes(context, chain, reach, start, rules);

    LongRun result{{std::vector<double>(chain.states()), weights.convergence}};
    auto &[distribution, convergence] = result.solved;
    double class_error = 0;
    for (std::size_t exit = 0; exit < weights.values.size(); ++exit) {
        const Index group = reach.closed_classes[exit];
        const Convergence part = solve_class(context, chain, group, rules, distribution);
        include(convergence, part);
        class_error = std::max(class_error, part.error_estimate);
        for (const Index state : real_members(chain, group))
            distribution[state] *= weights.values[exit];
        result.is_periodic = result.is_periodic || chain.classes().period(group) > 1;
    }
    convergence.error_estimate = weights.convergence.error_estimate + class_error;
    convergence.residual = l1_norm(net_flow(context, chain, distribution));
    return result;
}

} // namespace

LongRun converge(const Context &context, const Chain &chain, std::vector<double> start,
                 const ConvergeRules &rules) {
    const double total = normalise(start);
    LongRun result;
    Convergence &convergence = result.solved.convergence;
    if (total == 0) {
        result.solved.values = std::move(start);
        if (rules.method == MARKOV_CONVERGE_ITERATION)
            convergence.method = rules.method;
    } else if (damping_suffices(chain, rules)) {
        result.solved = stationary_by_damping(context, chain, rules);
    } else {
        result = converge_by_classes(context, chain, std::move(start), rules);
        convergence.converged =
            convergence.converged || convergence.error_estimate <= rules.tolerance;
    }
    scale(result.solved.values, total);
    return result;
}

} // namespace markov
