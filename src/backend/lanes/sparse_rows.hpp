// A sparse transition matrix, as kernels take it.
#pragma once

#include "backend/lanes/weights.hpp"

#include <numeric>

namespace markov {

/// The rows of a sparse matrix in some form, in *slices* of `height` rows that go side by side. A
/// *term* holds an entry of each row of its slice, and short rows are filled up with impossible
/// transitions. Columns ascend, so at a height of 1 these are compressed sparse rows, and unless
/// they are transposed their terms are the matrix's entries.
template <class Real>
struct SparseRows {
    /// `rows` is a multiple of `height`. Those beyond the last state are empty.
    SparseRows(const Transitions &transitions, MatrixForm form, Index rows, Index height)
        : starts(rows / height + 1) {
        const auto for_each_entry = [&](const auto &visit) {
            for (Index from = 0, entry = 0; from < transitions.states(); ++from)
                for (; entry < transitions.first_entry(from + 1); ++entry) {
                    const Index to = transitions.target(from, entry);
                    visit(form.transposed ? to : from, form.transposed ? from : to, entry);
                }
        };
        std::vector<Index> lengths(rows);
        for_each_entry([&](Index row, Index, Index) {
            Index &longest = starts[row / height + 1];
            longest = std::max(longest, ++lengths[row]);
        });
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        columns.resize(starts.back() * height);
        weights.resize(columns.size(), encode<Real>(0, form.encoding));
        const std::vector<double> probabilities = transitions.read_entries();
        std::ranges::fill(lengths, 0);
        for_each_entry([&](Index row, Index column, Index entry) {
            const Index place = (starts[row / height] + lengths[row]++) * height + row % height;
            columns[place] = static_cast<std::int32_t>(column);
            weights[place] = encode<Real>(probabilities[entry], form.encoding);
        });
    }

    /// Each slice's first term, and then the number of terms.
    std::vector<Index> starts;
    /// [term][row of the slice]
    std::vector<std::int32_t> columns;
    std::vector<Real> weights;
};

} // namespace markov
