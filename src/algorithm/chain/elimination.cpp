#include "algorithm/chain/elimination.hpp"

#include "algorithm/chain/gth.hpp"

#include <algorithm>

namespace markov {
namespace {

void gather(std::span<const double> row, const std::vector<Index> &states,
            std::span<double> values) {
    std::ranges::transform(states, values.begin(), [&](Index state) { return row[state]; });
}

/// The probability of ending in each closed class, each of which is one column of the problem.
std::vector<double> class_weights(const Transitions &transitions, const Reach &reach,
                                  std::span<const double> start, ThreadPool &pool,
                                  Progress &progress) {
    if (reach.closed.size() == 1)
        return {1};
    const Index transients = std::ssize(reach.transient);
    const auto read_row = [&](Index index, std::span<double> values) {
        std::vector<double> row(start.begin(), start.end());
        if (index < transients)
            transitions.read_row(reach.transient[index], row.data());
        gather(row, reach.transient, values);
        std::ranges::copy(class_totals(reach, row), values.begin() + transients);
    };
    return gth_absorption({transients + 1, transients + std::ssize(reach.closed), read_row}, pool,
                          progress);
}

std::vector<double> stationary_within(const Transitions &transitions,
                                      const std::vector<Index> &states, ThreadPool &pool,
                                      Progress &progress) {
    if (states.size() == 1)
        return {1};
    const auto read_row = [&](Index index, std::span<double> values) {
        std::vector<double> row(transitions.states());
        transitions.read_row(states[index], row.data());
        gather(row, states, values);
    };
    return gth_stationary({std::ssize(states), std::ssize(states), read_row}, pool, progress);
}

} // namespace

EliminationCost elimination_cost(const Reach &reach) {
    EliminationCost cost;
    const auto add = [&cost](Index rows, Index columns) {
        cost.multiply_adds += gth_work(rows, columns);
        cost.bytes = std::max(cost.bytes, rows * columns * Index{sizeof(double)});
    };
    const Index transients = std::ssize(reach.transient);
    if (reach.closed.size() > 1)
        add(transients + 1, transients + std::ssize(reach.closed));
    for (const CommunicatingClass &group : reach.closed)
        add(std::ssize(group.states), std::ssize(group.states));
    return cost;
}

std::vector<double> long_run_by_elimination(const Transitions &transitions, const Reach &reach,
                                            std::span<const double> start, ThreadPool &pool,
                                            Progress &progress) {
    progress.expect_work(static_cast<double>(elimination_cost(reach).multiply_adds));
    const auto weights = class_weights(transitions, reach, start, pool, progress);
    std::vector<double> distribution(transitions.states());
    for (std::size_t index = 0; index < weights.size(); ++index) {
        const auto &states = reach.closed[index].states;
        const auto within = stationary_within(transitions, states, pool, progress);
        for (std::size_t member = 0; member < states.size(); ++member)
            distribution[states[member]] = weights[index] * within[member];
    }
    return distribution;
}

} // namespace markov
