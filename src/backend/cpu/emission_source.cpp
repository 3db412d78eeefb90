#include "backend/cpu/emission_source.hpp"

#include <algorithm>

namespace markov::cpu {
namespace {

/// Writes read(row) for each item to its place in a row of each tile.
template <class Real, class Read>
void gather_row(const TileRows &rows, Index tiles, Index width, Index tile_stride, Real *target,
                const Read &read) {
    for (Index item = 0; item < width; ++item) {
        const Index last = rows.last[item];
        Index row = rows.first[item];
        for (Index tile = 0; tile < tiles; ++tile, row += rows.step)
            target[tile * tile_stride + item] = static_cast<Real>(read(std::min(row, last)));
    }
}

} // namespace

template <class Real>
EmissionSource<Real>::EmissionSource(const Job &job, const Kernels<Real> &kernels)
    : data_(job.data.value), columns_(data_.columns()), width_(kernels.width),
      has_missing_(data_.range().has_missing),
      copy_(emission_copy<Copy>(job, precision_of<Real>, nullptr,
                                [](PackedEmission packed) {
                                    const auto blocks = std::move(packed.blocks);
                                    return Copy{std::move(packed), {blocks.begin(), blocks.end()}};
                                })),
      kernels_(kernels.density(copy_->packed.density)) {
    if (job.model.value.emission->uses_patterns(data_))
        patterns_ = data_.patterns().of_row.data();
}

template <class Real>
EmissionBlock<Real> EmissionSource<Real>::gather(const TileRows &rows, const Tiles &tiles,
                                                 Real *scratch) const {
    const PackedEmission &packed = copy_->packed;
    const Index tile_stride = (columns_ + 1) * width_;
    const ArrayView &values = data_.values();
    visit_type(values.type(), [&]<class T>(T) {
        for (Index column = 0; column < columns_; ++column) {
            const auto raw = [first = values.address(0, column),
                              stride = values.row_stride()](Index row) -> double {
                return load_element<T>(first + row * stride);
            };
            const auto put = [&](const auto &read) {
                gather_row(rows, tiles.count, width_, tile_stride, scratch + column * width_, read);
            };
            const double centre = packed.centres.empty() ? 0 : packed.centres[column];
            const double code = data_.missing_code();
            if (packed.density == Density::likelihood)
                put([=](Index row) { return std::log(raw(row)); });
            else if (std::isnan(code))
                put([=](Index row) { return raw(row) - centre; });
            else
                put([=](Index row) { return raw(row) == code ? not_a_number : raw(row) - centre; });
        }
    });
    if (patterns_ != nullptr)
        gather_row(rows, tiles.count, width_, tile_stride, scratch + columns_ * width_,
                   [this](Index row) { return patterns_[row]; });
    return {tiles,
            copy_->blocks.data(),
            packed.stride,
            static_cast<int>(columns_),
            has_missing_,
            scratch,
            scratch + tiles.count * tile_stride};
}

template <class Real>
void EmissionSource<Real>::fill(const TileRows &rows, const Tiles &tiles, Real *scratch,
                                Real *values) const {
    kernels_.log_densities(gather(rows, tiles, scratch), values);
}

template <class Real>
void EmissionSource<Real>::accumulate(const TileRows &rows, const Tiles &tiles, Real *scratch,
                                      const Real *weights, std::span<double> statistics) const {
    if (!statistics.empty())
        kernels_.accumulate(gather(rows, tiles, scratch), weights, statistics.data());
}

template class EmissionSource<double>;
template class EmissionSource<float>;

} // namespace markov::cpu
