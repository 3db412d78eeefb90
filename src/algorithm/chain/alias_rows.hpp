// Drawing from many distributions in constant time each, by Walker's alias method.
#pragma once

#include "model/transitions.hpp"

namespace markov {

/// A row has an equally likely cell for each outcome of positive probability, and a cell is split
/// between its own outcome and one other. No other outcome is stored, so none can be drawn.
class AliasRows {
public:
    AliasRows(const Transitions &transitions, Progress &progress);
    /// One row, from probabilities that sum to 1.
    explicit AliasRows(std::span<const double> probabilities);

    /// `uniform` is above 0 and below 1.
    Index draw(Index row, double uniform) const {
        const Index cells = starts_[row + 1] - starts_[row];
        const double position = uniform * static_cast<double>(cells);
        const Index offset = std::min(static_cast<Index>(position), cells - 1);
        const Cell &cell = cells_[starts_[row] + offset];
        return cell.outcomes[position - static_cast<double>(offset) < cell.own_share ? 0 : 1];
    }

private:
    struct Cell {
        double own_share;
        /// Its own, and its alias. Indexing takes the place of a branch that cannot be predicted.
        std::array<std::int32_t, 2> outcomes;
    };

    static Cell whole_cell(Index outcome, double probability, Index cells);
    static void level(std::span<Cell> row, std::vector<Index> &scratch);

    std::vector<Index> starts_;
    std::vector<Cell> cells_;
};

} // namespace markov
