#include "backend/lanes/sweep.hpp"

#include <algorithm>
#include <numeric>

namespace markov {

std::vector<double> guessed_vector(Index states) {
    Random random(0, Purpose::probe, 1);
    std::vector<double> guess(states);
    for (double &weight : guess)
        weight = 1 + random.uniform();
    const double total = std::accumulate(guess.begin(), guess.end(), 0.0);
    for (double &weight : guess)
        weight /= total;
    return guess;
}

void sweep_and_weigh(Sweeper &sweeper, const Hmm &model, Sweep sweep) {
    Statistics *const total = sweep.statistics;
    if (total == nullptr || sweep.semiring != Semiring::scaled || model.variation)
        return sweeper.run(sweep);
    Statistics gathered(model);
    sweep.statistics = &gathered;
    sweeper.run(sweep);
    const Transitions &transitions = *model.transitions;
    std::vector<double> row;
    for (Index from = 0; from < model.states(); ++from) {
        const Index first = transitions.first_entry(from);
        row.resize(transitions.first_entry(from + 1) - first);
        transitions.read_entries(from, first, row);
        const auto counts = gathered.transitions().subspan(first, row.size());
        std::ranges::transform(counts, row, counts.begin(), std::multiplies());
    }
    total->add(gathered);
}

bool fits_scaled(std::span<const double> vector, Precision precision, bool as_logarithms) {
    const double floor =
        precision == Precision::float32 ? ScaledLimits<float>::floor : ScaledLimits<double>::floor;
    const double least = as_logarithms ? std::log(floor) : floor;
    const double zero = as_logarithms ? -infinity : 0;
    return std::ranges::all_of(vector,
                               [&](double value) { return value == zero || value >= least; });
}

} // namespace markov
