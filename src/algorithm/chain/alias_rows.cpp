#include "algorithm/chain/alias_rows.hpp"

#include <numeric>

namespace markov {

AliasRows::AliasRows(const Transitions &transitions, Progress &progress)
    : starts_(transitions.states() + 1) {
    const auto for_each_block = [&](const auto &visit) {
        transitions.workers().for_each_block(transitions.states(),
                                             divide_up(transitions.entries(), transitions.states()),
                                             [&](Index begin, Index end) {
                                                 progress.poll();
                                                 visit(begin, end);
                                             });
    };
    for_each_block([&](Index begin, Index end) {
        for (Index from = begin; from < end; ++from)
            transitions.for_each_in_row(from, [&](Index, double, Index) { ++starts_[from + 1]; });
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    cells_.resize(starts_.back());
    for_each_block([&](Index begin, Index end) {
        std::vector<Index> scratch;
        for (Index from = begin; from < end; ++from) {
            const std::span row(&cells_[starts_[from]], starts_[from + 1] - starts_[from]);
            auto cell = row.begin();
            transitions.for_each_in_row(from, [&](Index to, double probability, Index) {
                *cell++ = whole_cell(to, probability, std::ssize(row));
            });
            level(row, scratch);
        }
    });
}

AliasRows::AliasRows(std::span<const double> probabilities)
    : starts_{0, std::ranges::count_if(probabilities, [](double value) { return value > 0; })} {
    for (Index outcome = 0; outcome < std::ssize(probabilities); ++outcome)
        if (probabilities[outcome] > 0)
            cells_.push_back(whole_cell(outcome, probabilities[outcome], starts_.back()));
    std::vector<Index> scratch;
    level(cells_, scratch);
}

AliasRows::Cell AliasRows::whole_cell(Index outcome, double probability, Index cells) {
    const auto own = static_cast<std::int32_t>(outcome);
    return {probability * static_cast<double>(cells), {own, own}};
}

/// Vose's method: each cell that is short is filled from one that has too much. Those that rounding
/// leaves over are full but for that rounding, and stay their own aliases.
void AliasRows::level(std::span<Cell> row, std::vector<Index> &scratch) {
    // Two stacks, which grow towards each other.
    scratch.resize(row.size());
    Index short_end = 0;
    Index long_begin = std::ssize(row);
    for (Index cell = 0; cell < std::ssize(row); ++cell)
        scratch[row[cell].own_share < 1 ? short_end++ : --long_begin] = cell;
    while (short_end > 0 && long_begin < std::ssize(row)) {
        Cell &taker = row[scratch[--short_end]];
        Cell &giver = row[scratch[long_begin]];
        taker.outcomes[1] = giver.outcomes[0];
        giver.own_share = (giver.own_share - 1) + taker.own_share;
        if (giver.own_share < 1)
            scratch[short_end++] = scratch[long_begin++];
    }
}

} // namespace markov
