#include "algorithm/fit/known_labels.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

/// Pairs each guessed label with a state, the pairs that share the most rows first.
std::vector<Index> best_states(const std::vector<Index> &labels, const KnownStates &known,
                               Index states) {
    std::vector<Index> shared(states * states);
    for (Index row = 0; row < std::ssize(labels); ++row)
        for (Index state = 0; state < states && known.label(row) != KnownStates::unknown; ++state)
            shared[labels[row] * states + state] += known.allows(row, state) ? 1 : 0;
    std::vector<Index> pairs(shared.size());
    std::iota(pairs.begin(), pairs.end(), 0);
    std::ranges::stable_sort(pairs, std::greater(), [&](Index pair) { return shared[pair]; });
    std::vector<Index> state_of(states, -1);
    std::vector<bool> is_taken(states);
    for (const Index pair : pairs)
        if (state_of[pair / states] < 0 && !is_taken[pair % states]) {
            state_of[pair / states] = pair % states;
            is_taken[pair % states] = true;
        }
    return state_of;
}

} // namespace

void conform_labels(std::vector<Index> &labels, const KnownStates &known, Index states,
                    Random &random) {
    if (known.empty())
        return;
    const auto state_of = best_states(labels, known, states);
    for (Index row = 0; row < std::ssize(labels); ++row) {
        Index &label = labels[row];
        label = known.label(row) >= 0 ? known.label(row) : state_of[label];
        while (!known.allows(row, label))
            label = random.below(states);
    }
}

bool is_settled_by_labels(const Problem &problem, Estimate &estimate) {
    if (!problem.is_labelled() || estimate.statistics.all().empty())
        return false;
    const double rounding = estimate.trace.precision == Precision::float32 ? 1e-5 : 1e-10;
    const Hmm &model = estimate.model();
    const auto present = model.parameters();
    const auto next = maximise(problem, estimate).model().parameters();
    for (std::size_t index = 0; index < present.size(); ++index) {
        const auto &values = present[index].values;
        const auto units = model.emission->units(present[index].name);
        for (std::size_t entry = 0; entry < values.size(); ++entry) {
            const double unit = units.empty() ? std::sqrt(std::abs(values[entry])) : units[entry];
            if (!(std::abs(next[index].values[entry] - values[entry]) <= rounding * unit))
                return false;
        }
    }
    return true;
}

} // namespace markov
