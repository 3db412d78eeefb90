#include "algorithm/chain/solve.hpp"

#include "algorithm/chain/factors.hpp"
#include "algorithm/chain/iterate.hpp"
#include "algorithm/chain/method.hpp"
#include "algorithm/chain/subchain.hpp"

namespace markov {
namespace {

/// Measuring every row of an inverse would take longer than finding it.
constexpr Index most_measured_rows = 4;

/// The most by which a row misses its equations, relative to its largest value. Equations with an
/// infinite value in them say nothing.
double residual_of(const Transitions &graph, std::span<const Index> inside, Unknown unknown,
                   std::span<const double> given, std::span<const double> values) {
    const Subchain chain(graph, inside);
    std::vector<double> sums(given.begin(), given.end());
    for (std::size_t from = 0; from < inside.size(); ++from)
        graph.for_each_in_row(inside[from], [&](Index state, double probability, Index) {
            const Index to = chain.member(state);
            if (to >= 0 && unknown == Unknown::rewards)
                sums[from] += probability * values[to];
            else if (to >= 0)
                sums[to] += values[from] * probability;
        });
    double miss = 0;
    double largest = 0;
    for (std::size_t state = 0; state < inside.size(); ++state)
        if (std::isfinite(sums[state] - values[state])) {
            miss = std::max(miss, std::abs(sums[state] - values[state]));
            largest = std::max({largest, values[state], sums[state]});
        }
    return largest > 0 ? miss / largest : 0;
}

Solved solve(const Context &context, const Transitions &graph, std::span<const Index> inside,
             Unknown unknown, std::span<const double> given, const ConvergeRules &rules) {
    if (given.empty())
        return {};
    const Index count = std::ssize(inside);
    const Index rows = std::ssize(given) / count;
    const auto eliminate =
        unknown == Unknown::rewards ? eliminate_for_rewards : eliminate_for_visits;
    const auto iterate = unknown == Unknown::rewards ? iterate_for_rewards : iterate_for_visits;
    Solved solved = solve_by_rules(
        graph, inside, rows, rules,
        {[&](const Allowance &most) { return eliminate(context, graph, inside, given, most); },
         [&] { return iterate(context, graph, inside, given, rules); }});
    double &residual = solved.convergence.residual;
    for (Index row = 0; row < rows; row += divide_up(rows, most_measured_rows)) {
        context.progress.poll();
        residual = std::max(residual,
                            residual_of(graph, inside, unknown, given.subspan(row * count, count),
                                        std::span(solved.values).subspan(row * count, count)));
    }
    return solved;
}

} // namespace

Solved expected_rewards(const Context &context, const Resident<Transitions> &graph,
                        std::span<const Index> inside, std::vector<double> rewards,
                        const ConvergeRules &rules) {
    return solve(context, graph.value, inside, Unknown::rewards, rewards, rules);
}

Solved expected_visits(const Context &context, const Resident<Transitions> &graph,
                       std::span<const Index> inside, std::vector<double> starts,
                       const ConvergeRules &rules) {
    return solve(context, graph.value, inside, Unknown::visits, starts, rules);
}

} // namespace markov
