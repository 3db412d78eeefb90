#pragma once

#include "backend/cpu/kernels.hpp"
#include "backend/lanes/sweep.hpp"

#include <algorithm>

namespace markov::cpu {

/// The most items in a tile of any instruction set.
inline constexpr Index most_lanes = 32;
/// The most tiles in a block: enough to spread the cost of a call.
inline constexpr Index most_tiles = 32;

/// The rows that make up some tiles: item w of tile t is row first[w] + t * step, or last[w] if
/// that is beyond it. Repeating a row keeps the lanes that have ended harmless.
struct TileRows {
    const Index *first;
    const Index *last;
    Index step;

    Index at(Index tile, Index item) const {
        return std::min(first[item] + tile * step, last[item]);
    }
};

/// Turns rows of data into tiles of log-densities, and tiles of weights into statistics.
template <class Real>
class EmissionSource {
public:
    EmissionSource(const Job &job, const Kernels<Real> &kernels);

    /// The elements of scratch that `tiles` tiles need.
    Index scratch_size(Index tiles) const {
        return (tiles * (columns_ + 1 + copy_->packed.scratch_per_row) + 2 * columns_) * width_;
    }

    void fill(const TileRows &rows, const Tiles &tiles, Real *scratch, Real *values) const;
    void accumulate(const TileRows &rows, const Tiles &tiles, Real *scratch, const Real *weights,
                    std::span<double> statistics) const;

private:
    struct Copy {
        PackedEmission packed;
        std::vector<Real> blocks;
    };

    EmissionBlock<Real> gather(const TileRows &rows, const Tiles &tiles, Real *scratch) const;
    void fill_supplied(const TileRows &rows, const Tiles &tiles, Real *values) const;

    const Data &data_;
    Index columns_;
    Index width_;
    bool has_missing_;
    const Patterns *patterns_ = nullptr;
    std::shared_ptr<const Copy> copy_;
    DensityKernels<Real> kernels_;
    decltype(Kernels<Real>::take_logarithms) take_logarithms_;
};

} // namespace markov::cpu
