#pragma once

#include "backend/cpu/band.hpp"
#include "backend/lanes/weights.hpp"
#include "backend/resident.hpp"
#include "base/memory.hpp"

namespace markov::cpu {

/// A transition matrix, packed as a Layout says.
template <class Real>
class Panels {
public:
    Panels(const Transitions &transitions, MatrixForm form, const Layout &layout,
           Progress &progress)
        : values_(Index{layout.pitch} * layout.pitch) {
        const Index width = layout.panel_width;
        std::vector<Index> offsets(layout.pitch);
        std::vector<Index> panels(layout.pitch);
        for (Index column = 0; column < layout.pitch; ++column) {
            panels[column] = column / width;
            offsets[column] = panels[column] * layout.pitch * width + column % width;
            if (column % width == 0)
                row_ranges_.insert(row_ranges_.end(), {layout.pitch, 0});
        }
        std::fill_n(values_.data(), values_.size(), encode<Real>(0, form.encoding));
        for_each_weight<Real>(transitions, form, progress,
                              [&](Index row, Index column, Real weight) {
                                  values_.data()[offsets[column] + row * width] = weight;
                                  int *range = &row_ranges_[2 * panels[column]];
                                  range[0] = std::min(range[0], static_cast<int>(row));
                                  range[1] = std::max(range[1], static_cast<int>(row) + 1);
                              });
        if (form.encoding == Encoding::gained)
            is_positive_ = !transitions.has_zeros() && is_above_floor();
    }

    /// The copy in `copies`, which lives as long as they do.
    static MatrixView<Real> view(const Transitions &transitions, const Copies &copies,
                                 MatrixForm form, const Layout &layout, Progress &progress) {
        // The pitch and the panel width settle the packing.
        const int padding = layout.pitch - static_cast<int>(transitions.states());
        const int variant = (padding * 128 + layout.panel_width) * 8 + form.variant();
        const auto copy = copies.get<Panels>(
            nullptr, variant, [&] { return Panels(transitions, form, layout, progress); });
        MatrixView<Real> matrix{
            layout, copy->values_.data(), copy->row_ranges_.data(), copy->is_positive_, {}, {}};
        if (layout.across == Across::states && transitions.has_zeros()) {
            const auto make = [&] { return Band<Real>(matrix, encode<Real>(0, form.encoding)); };
            matrix.diagonals =
                copies.get<Band<Real>>(nullptr, variant * 32 + layout.vector, make)->diagonals();
        }
        return matrix;
    }

private:
    /// For a matrix without zeros, whose only zeros here are padding.
    bool is_above_floor() const {
        constexpr Real least = 2 * ScaledLimits<Real>::floor * ScaledLimits<Real>::gain;
        return std::none_of(values_.data(), values_.data() + values_.size(),
                            [](Real weight) { return weight > 0 && weight < least; });
    }

    AlignedArray<Real> values_;
    std::vector<int> row_ranges_;
    bool is_positive_ = false;
};

} // namespace markov::cpu
