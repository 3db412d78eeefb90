// Compiled once for each instruction set, which MARKOV_INSTRUCTION_SET names.
#include "backend/cpu/swarm_kernels.hpp"

#include "backend/cpu/simd/draws.hpp"

namespace markov::cpu::HWY_NAMESPACE {
namespace {

void fill_padding(double *row, Offset count, double value) {
    for (Offset at = count; at % swarm_padding != 0; ++at)
        row[at] = value;
}

HWY_INLINE void fill(Bundle &bundled, double value) {
    for (auto &vector : bundled)
        vector = splat(value);
}

HWY_INLINE double total(const Bundle &sums) {
    return sum_of<double>((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

HWY_INLINE void add_rows(Bundle &sums, const double *factors, Offset count, const double *rows,
                         Offset stride) {
    for (Offset row = 0; row < count; ++row)
        for (int n = 0; n < together; ++n)
            sums[n] = hn::MulAdd(splat(factors[row]), load(rows + place(row * stride, n)), sums[n]);
}

/// exp, with 0 for a result that is too small to be a normal number.
template <bool MayOverflow>
HWY_INLINE void wide_exp(Bundle &values) {
    Bundle exponents;
    for (int n = 0; n < together; ++n)
        exponents[n] = values[n];
    normal_exp<double>(values);
    for (int n = 0; n < together; ++n) {
        values[n] = hn::IfThenElseZero(exponents[n] > splat(-708.0), values[n]);
        if constexpr (MayOverflow)
            values[n] =
                hn::IfThenElse(exponents[n] > splat(709.78), splat(unbounded<double>), values[n]);
    }
}

void move_tile(const SwarmTile &given, const TileMove &given_move, const double *normals,
               double *room) {
    const SwarmTile tile = given;
    const TileMove move = given_move;
    const Offset side = tile.dimensions;
    // The last row is read for the last time as it is moved, so it needs no room.
    for (Offset row = 0; row < side; ++row) {
        double *moved =
            row + 1 < side ? room + row * swarm_tile : tile.particles + row * tile.stride;
        for (Offset at = 0; at < tile.count; at += bundle) {
            Bundle sums;
            fill(sums, move.offset[row]);
            if (move.transition != nullptr)
                add_rows(sums, move.transition + row * side, side, tile.particles + at,
                         tile.stride);
            add_rows(sums, move.root + row * side, side, normals + at, swarm_tile);
            for (int n = 0; n < together; ++n)
                store(sums[n], moved + place(at, n));
        }
    }
    for (Offset row = 0; row < side; ++row) {
        double *particles = tile.particles + row * tile.stride;
        if (row + 1 < side)
            __builtin_memcpy(particles, room + row * swarm_tile, tile.count * sizeof(double));
        fill_padding(particles, tile.count, 0);
    }
}

/// Twice the amount by which each log-density is below the sighting's constant.
HWY_INLINE void find_deviances(const SwarmTile &tile, const TileSighting &sighting, Offset at,
                               Bundle &deviances) {
    if (sighting.is_volatility && sighting.count > 0) {
        for (int n = 0; n < together; ++n)
            deviances[n] = splat(sighting.values[0]) - load(tile.particles + place(at, n));
        wide_exp<true>(deviances);
        for (int n = 0; n < together; ++n)
            deviances[n] += load(tile.particles + place(at, n));
        return;
    }
    fill(deviances, 0);
    for (Offset row = 0; row < sighting.count; ++row) {
        Bundle residuals;
        fill(residuals, -sighting.values[row]);
        add_rows(residuals, sighting.matrix + row * tile.dimensions, tile.dimensions,
                 tile.particles + at, tile.stride);
        for (int n = 0; n < together; ++n)
            deviances[n] = hn::MulAdd(residuals[n], residuals[n], deviances[n]);
    }
}

void weigh_tile(const SwarmTile &given, const TileSighting &given_sighting, double shift) {
    const SwarmTile tile = given;
    const TileSighting sighting = given_sighting;
    for (Offset at = 0; at < tile.count; at += bundle) {
        Bundle deviances;
        find_deviances(tile, sighting, at, deviances);
        for (int n = 0; n < together; ++n) {
            double *log_weights = tile.log_weights + place(at, n);
            store(load(log_weights) - splat(shift) +
                      hn::MulAdd(deviances[n], splat(-0.5), splat(sighting.constant)),
                  log_weights);
        }
    }
    fill_padding(tile.log_weights, tile.count, -unbounded<double>);
}

double peak_of_tile(const SwarmTile &tile) {
    Bundle peaks;
    fill(peaks, -unbounded<double>);
    auto is_sound = peaks[0] == peaks[1];
    for (Offset at = 0; at < tile.count; at += bundle)
        for (int n = 0; n < together; ++n) {
            const auto log_weight = load(tile.log_weights + place(at, n));
            is_sound = hn::AndNot(hn::IsNaN(log_weight), is_sound);
            peaks[n] = hn::Max(peaks[n], log_weight);
        }
    // Only a finite number gives 0 when it is multiplied by 0.
    Bundle zeros;
    fill(zeros, 0);
    for (Offset row = 0; row < tile.dimensions; ++row)
        for (Offset at = 0; at < tile.count; at += bundle)
            for (int n = 0; n < together; ++n)
                zeros[n] = hn::MulAdd(load(tile.particles + place(row * tile.stride + at, n)),
                                      splat(0.0), zeros[n]);
    if (!hn::AllTrue(tag<double>, is_sound) || total(zeros) != 0)
        return __builtin_nan("");
    return hn::GetLane(hn::MaxOfLanes(
        tag<double>, hn::Max(hn::Max(peaks[0], peaks[1]), hn::Max(peaks[2], peaks[3]))));
}

/// Calls visit(place, weights, quanta) for each vector.
template <class Visit>
HWY_INLINE void for_each_weight(const SwarmTile tile, Quantiser quantiser, const Visit &visit) {
    const auto scale = splat(static_cast<double>(Offset{1} << quantiser.bits));
    for (Offset at = 0; at < tile.count; at += bundle) {
        Bundle weights;
        // The particles are read next.
        for (int n = 0; n < together; ++n)
            __builtin_prefetch(tile.particles + place(at, n));
        for (int n = 0; n < together; ++n)
            weights[n] = load(tile.log_weights + place(at, n)) - splat(quantiser.peak);
        wide_exp<false>(weights);
        for (int n = 0; n < together; ++n)
            visit(place(at, n), weights[n], hn::Floor(weights[n] * scale));
    }
}

/// The sum of factors * (row - pivot). The terms go to `terms`, unless it is null.
HWY_INLINE double sum_offsets(const double *factors, const double *row, double pivot, Offset count,
                              double *terms) {
    Bundle sums;
    fill(sums, 0);
    for (Offset at = 0; at < count; at += bundle)
        for (int n = 0; n < together; ++n) {
            const auto term =
                load(factors + place(at, n)) * (load(row + place(at, n)) - splat(pivot));
            sums[n] += term;
            if (terms != nullptr)
                store(term, terms + place(at, n));
        }
    return total(sums);
}

void tally_tile(const SwarmTile &tile, Quantiser quantiser, const double *pivot,
                const TileSums &sums) {
    HWY_ALIGN double weights[swarm_tile];
    auto all_weight = splat(0.0);
    auto all_quanta = splat(0.0);
    auto squares = splat<std::uint64_t>(0);
    for_each_weight(tile, quantiser, [&](Offset at, auto weight, auto quanta) {
        store(weight, weights + at);
        all_weight += weight;
        all_quanta += quanta;
        const Words whole = bits_of<double>(quanta + splat(0x1p52));
        squares += hn::ShiftRightSame(low_product(whole, whole), quantiser.bits);
    });
    *sums.weight += sum_of<double>(all_weight);
    *sums.quanta += sum_of<double>(all_quanta);
    *sums.squared_quanta += sum_of<std::uint64_t>(squares);

    HWY_ALIGN double offsets[swarm_tile];
    double *product = sums.products;
    for (Offset row = 0; sums.offsets != nullptr && row < tile.dimensions; ++row) {
        sums.offsets[row] += sum_offsets(weights, tile.particles + row * tile.stride, pivot[row],
                                         tile.count, offsets);
        for (Offset column = 0; product != nullptr && column <= row; ++column)
            *product++ += sum_offsets(offsets, tile.particles + column * tile.stride, pivot[column],
                                      tile.count, nullptr);
    }
}

void quantise_tile(const SwarmTile &tile, Quantiser quantiser, double *quanta) {
    for_each_weight(tile, quantiser, [&](Offset at, auto, auto some) { store(some, quanta + at); });
}

/// As Comb has it, in a form that the compiler vectorises.
HWY_INLINE std::int32_t copies_up_to(const TileComb &comb, double quanta) {
    const auto particles = static_cast<double>(comb.particles);
    const double teeth = __builtin_fma(quanta, comb.density, comb.offset);
    const double capped = teeth < particles ? teeth : particles;
    return static_cast<std::int32_t>(quanta == comb.all_quanta ? particles : capped);
}

double copy_tile(const SwarmTile &tile, const double *quanta, double before, const TileComb &comb,
                 double *copies) {
    const Offset count = tile.count;
    std::int32_t starts[swarm_tile + 1];
    starts[0] = copies_up_to(comb, before);
    double sums[swarm_tile];
    for (Offset index = 0; index < count; ++index)
        sums[index] = before += quanta[index];
    for (Offset index = 0; index < count; ++index)
        starts[index + 1] = copies_up_to(comb, sums[index]);
    // A branch on each particle's copies could not be predicted. So each writes a whole vector, and
    // later ones write over the surplus, for as long as that stays within the tile's own copies.
    const Offset last_whole = starts[count] - lanes<double>;
    for (Offset row = 0; row < tile.dimensions; ++row) {
        const double *particles = tile.particles + row * tile.stride;
        double *target = copies + row * tile.stride;
        Offset index = 0;
        for (; index < count && starts[index + 1] <= last_whole; ++index) {
            const auto value = splat(particles[index]);
            const Offset end = starts[index + 1];
            Offset at = starts[index];
            do {
                hn::StoreU(value, tag<double>, target + at);
                at += lanes<double>;
            } while (at < end);
        }
        for (; index < count; ++index)
            for (Offset at = starts[index]; at < starts[index + 1]; ++at)
                target[at] = particles[index];
    }
    return before;
}

} // namespace
} // namespace markov::cpu::HWY_NAMESPACE

const markov::cpu::SwarmKernels markov::cpu::SwarmKernels::MARKOV_INSTRUCTION_SET{
    HWY_NAMESPACE::draw_tile,    HWY_NAMESPACE::move_tile,  HWY_NAMESPACE::weigh_tile,
    HWY_NAMESPACE::peak_of_tile, HWY_NAMESPACE::tally_tile, HWY_NAMESPACE::quantise_tile,
    HWY_NAMESPACE::copy_tile};
