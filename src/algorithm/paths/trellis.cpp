#include "algorithm/paths/trellis.hpp"

#include <algorithm>
#include <utility>

namespace markov {
namespace {

double arriving(const double *previous, std::span<const Way> ways, Paths paths) {
    double best = -infinity;
    for (const Way &way : ways)
        best = std::max(best, previous[way.from] + way.logarithm);
    if (paths == Paths::best || best == -infinity)
        return best;
    double total = 0;
    for (const Way &way : ways)
        total += std::exp(previous[way.from] + way.logarithm - best);
    return best + std::log(total);
}

/// Adds the densities, and takes off the largest sum. The winner's two terms come off apart, since
/// a huge density would otherwise round the values away.
void observe(std::span<double> values, std::span<const double> densities) {
    std::size_t winner = 0;
    for (std::size_t state = 1; state < values.size(); ++state)
        if (values[state] + densities[state] > values[winner] + densities[winner])
            winner = state;
    const double lead = values[winner];
    for (std::size_t state = 0; state < values.size(); ++state)
        if (values[state] > -infinity)
            values[state] = (values[state] - lead) + (densities[state] - densities[winner]);
}

} // namespace

Arrivals::Arrivals(const Hmm &model, const Data &data) : model_(model), data_(data) {
    if (model.variation)
        return;
    Lists lists(model.states());
    for (Index from = 0; from < model.states(); ++from)
        model.transitions->for_each_in_row(from, [&](Index to, double probability, Index) {
            lists[to].push_back({from, probability, std::log(probability)});
        });
    constant_ = std::make_shared<const Lists>(std::move(lists));
}

std::span<const Way> Arrivals::into(Index row, Index state) {
    if (constant_)
        return (*constant_)[state];
    if (std::exchange(latest_row_, row) != row) {
        const Index states = model_.states();
        const std::vector<double> logarithms = model_.log_transitions_into(data_, row);
        latest_.resize(states);
        for (Index to = 0; to < states; ++to) {
            latest_[to].clear();
            for (Index from = 0; from < states; ++from)
                if (const double logarithm = logarithms[from * states + to]; logarithm > -infinity)
                    latest_[to].push_back({from, std::exp(logarithm), logarithm});
        }
    }
    return latest_[state];
}

std::vector<double> log_forward(const Hmm &model, const Data &data, Index sequence, Paths paths,
                                Arrivals &arrivals, Progress &progress) {
    const Index states = model.states();
    std::vector<double> table(data.length(sequence) * states);
    std::vector<double> densities(states);
    for (Index step = 0; step < data.length(sequence); ++step) {
        const Index row = data.start(sequence) + step;
        const std::span values = std::span(table).subspan(step * states, states);
        for (Index state = 0; state < states; ++state)
            values[state] =
                step == 0 ? std::log(model.initial[state])
                          : arriving(values.data() - states, arrivals.into(row, state), paths);
        model.emission->log_densities(data, row, densities);
        data.known().rule_out(row, densities);
        observe(values, densities);
        progress.poll();
    }
    return table;
}

} // namespace markov
