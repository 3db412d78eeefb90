#include "model/mixing.hpp"

#include "base/random.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

constexpr int most_products = 64;
/// A slow mode that makes up less of a probe than this is missed.
constexpr double decay_sought = 1e-4;

double spread(const std::vector<double> &values) {
    const auto [least, most] = std::ranges::minmax(values);
    return most - least;
}

/// The expected change in `values` over a step from a state. `row` is scratch.
double pull(const Transitions &transitions, Index from, std::span<const double> values,
            std::vector<double> &row) {
    const double here = values[from];
    if (transitions.is_sparse()) {
        double change = 0;
        transitions.for_each_in_row(
            from, [&](Index to, double p, Index) { change += p * (values[to] - here); });
        return change;
    }
    row.resize(values.size());
    transitions.read_row(from, row.data());
    std::ranges::transform(row, values, row.begin(),
                           [here](double p, double there) { return p * (there - here); });
    return std::reduce(row.begin(), row.end());
}

} // namespace

// Repeated products flatten any function of the state, at the rate of the slowest mode. They run on
// B, where A = (1 - pace) I + pace B, so that a sticky chain takes no longer than any other.
double estimate_relaxation_time(const Transitions &transitions) {
    const Index states = transitions.states();
    double least_stay = 1;
    for (Index state = 0; state < states; ++state)
        least_stay = std::min(least_stay, transitions.at(state, state));
    if (least_stay == 1)
        return states == 1 ? 0 : infinity;
    const double pace = std::min(1.0, 2 * (1 - least_stay));

    Random random(0, Purpose::probe, 0);
    std::vector<double> probe(states);
    std::ranges::generate(probe, [&] { return random.uniform(); });
    std::vector<double> next(states);
    const Index row_length = transitions.entries() / std::max<Index>(states, 1);
    std::vector<double> spreads{spread(probe)};
    while (std::ssize(spreads) <= most_products && spreads.back() > decay_sought * spreads[0]) {
        transitions.workers().for_each_block(states, row_length, [&](Index begin, Index end) {
            std::vector<double> row;
            for (Index from = begin; from < end; ++from)
                next[from] = probe[from] + pull(transitions, from, probe, row) / pace;
        });
        probe.swap(next);
        spreads.push_back(spread(probe));
    }
    const auto last = spreads.size() - 1;
    const auto middle = last / 2;
    const double factor =
        std::pow(spreads[last] / spreads[middle], 1.0 / static_cast<double>(last - middle));
    return factor < 1 ? 1 / (pace * (1 - factor)) : infinity;
}

} // namespace markov
