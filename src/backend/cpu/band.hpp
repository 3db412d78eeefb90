#pragma once

#include "backend/cpu/kernels.hpp"
#include "base/memory.hpp"

#include <algorithm>
#include <optional>

namespace markov::cpu {

/// The Diagonals of a matrix, if its products are faster by them than as it is stored.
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
            for (int row = range[0]; row < range[1]; ++row, ++panel_terms)
                if (at(row, column) != zero && !admit(offsets, row - column))
                    return;
        }
        if (std::ssize(offsets) * layout.pitch < panel_terms)
            pack(offsets, layout, at);
    }

    /// From the compressed rows of a sparse matrix's transpose.
    Band(const SparseMatrix<Real> &transposed, const Layout &layout, Real zero) {
        // A term that is gathered costs about as much as this many that are loaded.
        constexpr Index gather_cost = 3;
        const Index states = transposed.slices;
        const Index *starts = transposed.starts;
        std::vector<int> offsets;
        for (int column = 0; column < states; ++column)
            for (Index entry = starts[column]; entry < starts[column + 1]; ++entry)
                if (!admit(offsets, transposed.columns[entry] - column))
                    return;
        const auto at = [&](Index row, Index column) {
            if (column < states)
                for (Index entry = starts[column]; entry < starts[column + 1]; ++entry)
                    if (transposed.columns[entry] == row)
                        return transposed.weights[entry];
            return zero;
        };
        if (std::ssize(offsets) * states <= gather_cost * starts[states])
            pack(offsets, layout, at);
    }

    const Diagonals<Real> &diagonals() const { return diagonals_; }

private:
    /// Adds a diagonal unless it is known. False if there is no room for it.
    static bool admit(std::vector<int> &offsets, int offset) {
        if (std::ranges::count(offsets, offset) == 0)
            offsets.push_back(offset);
        return std::ssize(offsets) <= most_diagonals;
    }

    template <class At>
    void pack(const std::vector<int> &offsets, const Layout &layout, const At &at) {
        diagonals_.count = static_cast<int>(offsets.size());
        std::ranges::copy(offsets, diagonals_.offsets);
        Real *weight = weights_.emplace(Index{diagonals_.count} * layout.pitch).data();
        diagonals_.weights = weight;
        for (Index first = 0; first < layout.pitch; first += layout.vector)
            for (const int offset : offsets)
                for (Index column = first; column < first + layout.vector; ++column)
                    *weight++ = at(column + offset, column);
    }

    Diagonals<Real> diagonals_{};
    std::optional<AlignedArray<Real>> weights_;
};

} // namespace markov::cpu
