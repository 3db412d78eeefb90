#pragma once

#include "backend/cpu/emission_source.hpp"
#include "base/memory.hpp"

namespace markov::cpu {

/// Stands in for the matrix of one group whose transitions vary in time. Each call takes the rows
/// of a block's first step.
template <class Real>
class VaryingMatrix {
public:
    /// `counted_steps` is the most that count() is given, and at least 1.
    VaryingMatrix(const Job &job, const Layout &layout, const VaryingKernels<Real> &kernels,
                  Index counted_steps)
        : layout_(layout), kernels_(kernels), variation_(*job.model.value.variation),
          covariates_(job.data.value.covariates()),
          scratch_(2 * (variation_.states() + variation_.covariates() + 1) * counted_steps * 2 *
                   layout.vector) {}

    /// These two serve one block of the recursion.
    MatrixView<Real> forward(const TileRows &rows) { return view(kernels_.forward, at(rows, 0)); }
    MatrixView<Real> backward(const TileRows &rows, Index steps) {
        return view(kernels_.backward, at(rows, steps - 1));
    }

    void backtrace(const TileRows &rows, const BacktraceBlock<Real> &block) {
        kernels_.backtrace(at(rows, 0), block);
    }

    void count(const TileRows &rows, const Tiles &tiles, const Real *filtered, const Real *ratios,
               Statistics &statistics) {
        kernels_.count(at(rows, 0), tiles, filtered, ratios, statistics.transitions().data(),
                       statistics.variation().data());
    }

private:
    VaryingLanes &at(const TileRows &rows, Index step) {
        return lanes_ = {static_cast<int>(variation_.states()),
                         layout_.pitch,
                         static_cast<int>(variation_.covariates()),
                         variation_.logarithms().data(),
                         variation_.slopes().data(),
                         variation_.centres().data(),
                         covariates_.row(0),
                         covariates_.standards().data(),
                         rows.first,
                         rows.last,
                         step,
                         scratch_.data()};
    }

    MatrixView<Real> view(decltype(Delegate<Real>::multiply) multiply, VaryingLanes &lanes) const {
        MatrixView<Real> matrix{};
        matrix.layout = layout_;
        matrix.delegate = {multiply, &lanes};
        return matrix;
    }

    Layout layout_;
    VaryingKernels<Real> kernels_;
    const Variation &variation_;
    const Covariates &covariates_;
    AlignedArray<double> scratch_;
    VaryingLanes lanes_{};
};

} // namespace markov::cpu
