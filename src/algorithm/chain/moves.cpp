#include "algorithm/chain/moves.hpp"

#include "algorithm/chain/weights.hpp"

#include <numeric>

namespace markov {
namespace {

/// A possible move must stay possible.
double keep_positive(double rate) {
    return std::max(rate, std::numeric_limits<double>::denorm_min());
}

} // namespace

std::vector<double> Moves::normalise_rows() {
    std::vector<double> totals(states());
    const auto &starts = pattern->starts;
    for (Index from = 0; from < states(); ++from)
        totals[from] =
            normalise(std::span(rates).subspan(starts[from], starts[from + 1] - starts[from]));
    std::ranges::transform(rates, rates.begin(), keep_positive);
    return totals;
}

Resident<Transitions> Moves::as_matrix(const Workers &workers) const {
    return Resident<Transitions>(pattern,
                                 ArrayView(rates.data(), MARKOV_FLOAT64, {entries()}, "moves"),
                                 Transitions::Reading{.workers = workers});
}

Region region_of(const Subchain &chain, Progress &progress) {
    Region region;
    for (Index from = 0; from < chain.size(); ++from) {
        region.exits.push_back(chain.for_each_link(
            from, [&](Index to, double probability) { region.moves.add(to, probability); }));
        region.moves.end_row();
        if (from % 256 == 0)
            progress.poll();
    }
    return region;
}

Region reversed(const Region &region, std::span<const double> visits) {
    const Moves &moves = region.moves;
    Region back;
    auto &starts = back.moves.pattern->starts;
    auto &targets = back.moves.pattern->targets;
    starts.assign(moves.states() + 1, 0);
    for (const Index to : moves.pattern->targets)
        ++starts[to + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    targets.resize(moves.entries());
    back.moves.rates.resize(moves.entries());
    std::vector<Index> next = starts;
    for (Index from = 0; from < moves.states(); ++from) {
        moves.for_each_in_row(from, [&](Index to, double rate, Index) {
            targets[next[to]] = static_cast<std::int32_t>(from);
            back.moves.rates[next[to]++] = keep_positive(visits[from] * rate / visits[to]);
        });
        back.exits.push_back(1 / visits[from]);
    }
    return back;
}

} // namespace markov
