#include "backend/cpu/emission_source.hpp"

#include "base/memory.hpp"

#include <array>

namespace markov::cpu {
namespace {

/// Part of the data, and where it goes: to [tile][column][item].
template <class Real>
struct Gathering {
    TileRows rows;
    Index tiles;
    Index width;
    Index first_column;
    Index columns;
    Real *target;
    Index tile_stride;
};

/// Follows each item through the tiles, which suits few columns.
template <class T, class Real, class Convert>
void gather_items(const ArrayView &values, const Gathering<Real> part, const Convert convert) {
    const Index stride = values.row_stride() * part.rows.step;
    for (Index item = 0; item < part.width; ++item) {
        const Index last = part.rows.last[item];
        const Index first = std::min(part.rows.first[item], last);
        const Index rows = last - first + 1;
        const Index within =
            rows >= part.tiles * part.rows.step ? part.tiles : divide_up(rows, part.rows.step);
        for (Index column = part.first_column; column < part.first_column + part.columns;
             ++column) {
            const auto read = convert(column);
            const std::byte *source = values.address(first, column);
            Real *target = part.target + (column - part.first_column) * part.width + item;
#pragma GCC unroll 4
            for (Index tile = 0; tile < within; ++tile)
                target[tile * part.tile_stride] =
                    static_cast<Real>(read(load_element<T>(source + tile * stride)));
            for (Index tile = within; tile < part.tiles; ++tile)
                target[tile * part.tile_stride] =
                    static_cast<Real>(read(load_element<T>(values.address(last, column))));
        }
        // A tile's lanes are more streams than the processor follows by itself.
        if (part.rows.step == 1 && stride > 0 && stride <= alignment && rows >= 2 * part.tiles)
            for (Index ahead = 0; ahead < part.tiles * stride; ahead += alignment)
                __builtin_prefetch(values.address(first + part.tiles) + ahead);
    }
}

/// Follows the rows of each tile through the columns, which suits many.
template <class T, class Real, class Convert>
void gather_rows(const ArrayView &values, const Gathering<Real> part, const Convert convert) {
    constexpr Index together = 4; // Every width is a multiple.
    const Index stride = values.column_stride();
    for (Index tile = 0; tile < part.tiles; ++tile)
        for (Index item = 0; item < part.width; item += together) {
            std::array<const std::byte *, together> sources;
            for (Index n = 0; n < together; ++n)
                sources[n] = values.address(part.rows.at(tile, item + n), part.first_column);
            Real *target = part.target + tile * part.tile_stride + item;
            for (Index column = 0; column < part.columns; ++column) {
                const auto read = convert(part.first_column + column);
                for (Index n = 0; n < together; ++n)
                    target[column * part.width + n] =
                        static_cast<Real>(read(load_element<T>(sources[n] + column * stride)));
            }
        }
}

constexpr Index many_columns = 8;

/// Gathers convert(column)(value) for each value.
template <class Real, class Convert>
void gather_values(const ArrayView &values, const Gathering<Real> &whole, const Convert &convert) {
    visit_type(values.type(), [&]<class T>(T) {
        if (whole.columns < many_columns)
            gather_items<T>(values, whole, convert);
        else
            gather_rows<T>(values, whole, convert);
    });
}

template <class Real>
void rule_out(const KnownStates &known, const TileRows &rows, const Tiles &tiles, Index width,
              Real *values) {
    for (Index item = 0; item < width; ++item)
        for (Index tile = 0; tile < tiles.count; ++tile) {
            const Index row = rows.at(tile, item);
            if (known.label(row) == KnownStates::unknown)
                continue;
            for (Index state = 0; state < tiles.states; ++state)
                if (!known.allows(row, state))
                    values[tile * tiles.stride + state * width + item] =
                        -std::numeric_limits<Real>::infinity();
        }
}

} // namespace

template <class Real>
EmissionSource<Real>::EmissionSource(const Job &job, const Kernels<Real> &kernels)
    : data_(job.data.value.with_lags(job.model.value.emission->lags())), columns_(data_.columns()),
      width_(kernels.width), has_missing_(data_.range().has_missing),
      copy_(emission_copy<Copy>(job, precision_of<Real>, nullptr,
                                [](PackedEmission packed) {
                                    const auto blocks = std::move(packed.blocks);
                                    return Copy{std::move(packed), {blocks.begin(), blocks.end()}};
                                })),
      kernels_(kernels.density(copy_->packed.density)), take_logarithms_(kernels.take_logarithms) {
    if (job.model.value.emission->uses_patterns(data_))
        patterns_ = &data_.patterns();
}

template <class Real>
EmissionBlock<Real> EmissionSource<Real>::gather(const TileRows &rows, const Tiles &tiles,
                                                 Real *scratch) const {
    const PackedEmission &packed = copy_->packed;
    const Index tile_stride = (columns_ + 1) * width_;
    const Gathering<Real> whole{rows, tiles.count, width_, 0, columns_, scratch, tile_stride};
    const auto centre_of = [&](Index column) {
        return packed.centres.empty() ? 0 : packed.centres[column];
    };
    if (const double code = data_.missing_code(); std::isnan(code))
        gather_values(data_.values(), whole, [&](Index column) {
            return [centre = centre_of(column)](double value) { return value - centre; };
        });
    else
        gather_values(data_.values(), whole, [&](Index column) {
            return [code, centre = centre_of(column)](double value) {
                return value == code ? not_a_number : value - centre;
            };
        });
    for (Index tile = 0; tile < tiles.count && patterns_ != nullptr; ++tile)
        for (Index item = 0; item < width_; ++item)
            scratch[tile * tile_stride + columns_ * width_ + item] =
                static_cast<Real>(patterns_->of_row(rows.at(tile, item)));
    return {tiles,
            copy_->blocks.data(),
            packed.stride,
            static_cast<int>(columns_),
            has_missing_,
            scratch,
            scratch + tiles.count * tile_stride};
}

template <class Real>
void EmissionSource<Real>::fill_supplied(const TileRows &rows, const Tiles &tiles,
                                         Real *values) const {
    const auto unchanged = [](Index) { return [](double value) { return value; }; };
    if (copy_->packed.density == Density::log_likelihood)
        return gather_values<Real>(data_.values(),
                                   {rows, tiles.count, width_, 0, columns_, values, tiles.stride},
                                   unchanged);
    constexpr Index room = 2 * most_tiles * most_lanes;
    alignas(alignment) std::array<double, room> likelihoods;
    const Index together = room / (tiles.count * width_);
    for (Index first = 0; first < columns_; first += together) {
        const Index columns = std::min(together, columns_ - first);
        const Index size = columns * width_;
        gather_values<double>(data_.values(),
                              {rows, tiles.count, width_, first, columns, likelihoods.data(), size},
                              unchanged);
        take_logarithms_(likelihoods.data(), tiles.count * size);
        for (Index tile = 0; tile < tiles.count; ++tile)
            std::copy_n(&likelihoods[tile * size], size,
                        values + tile * tiles.stride + first * width_);
    }
}

template <class Real>
void EmissionSource<Real>::fill(const TileRows &rows, const Tiles &tiles, Real *scratch,
                                Real *values) const {
    if (kernels_.log_densities == nullptr)
        fill_supplied(rows, tiles, values);
    else
        kernels_.log_densities(gather(rows, tiles, scratch), values);
    if (!data_.known().empty())
        rule_out(data_.known(), rows, tiles, width_, values);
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
