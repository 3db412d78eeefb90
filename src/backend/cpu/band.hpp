#pragma once

#include "backend/cpu/kernels.hpp"
#include "base/memory.hpp"

#include <algorithm>
#include <optional>

namespace markov::cpu {

/// The Diagonals of a matrix in panels, if they make for fewer terms than its panels' rows.
template <class Real>
class Band {
public:
    Band(const MatrixView<Real> &matrix, Real zero) {
        const Layout &layout = matrix.layout;
        const Index width = layout.panel_width;
        const auto at = [&](Index row, Index column) {
            return row < 0 || row >= layout.pitch
                       ? zero
                       : matrix.panels[(column / width * layout.pitch + row) * width +
                                       column % width];
        };
        std::vector<int> offsets;
        Index panel_terms = 0;
        for (int column = 0; column < layout.pitch; ++column) {
            const int *range = &matrix.row_ranges[2 * (column / width)];
            for (int row = range[0]; row < range[1]; ++row, ++panel_terms) {
                if (at(row, column) == zero || std::ranges::count(offsets, row - column) > 0)
                    continue;
                if (std::ssize(offsets) == most_diagonals)
                    return;
                offsets.push_back(row - column);
            }
        }
        if (std::ssize(offsets) * layout.pitch >= panel_terms)
            return;
        diagonals_.count = static_cast<int>(offsets.size());
        std::ranges::copy(offsets, diagonals_.offsets);
        Real *weight = weights_.emplace(Index{diagonals_.count} * layout.pitch).data();
        diagonals_.weights = weight;
        for (Index first = 0; first < layout.pitch; first += layout.vector)
            for (const int offset : offsets)
                for (Index column = first; column < first + layout.vector; ++column)
                    *weight++ = at(column + offset, column);
    }

    const Diagonals<Real> &diagonals() const { return diagonals_; }

private:
    Diagonals<Real> diagonals_{};
    std::optional<AlignedArray<Real>> weights_;
};

} // namespace markov::cpu
