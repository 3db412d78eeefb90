#include "backend/cpu/swarm.hpp"

#include "backend/cpu/flush_to_zero.hpp"
#include "backend/cpu/kernel_table.hpp"
#include "base/process.hpp"
#include "base/random.hpp"

#include <algorithm>
#include <utility>

namespace markov::cpu {
namespace {

/// The places in a block's sums.
enum : Index { weight_sum, quanta_sum, squares_sum, first_moment };

/// An odd multiple of the padding, so that the rows do not compete for the cache's sets. It refuses
/// particles that the system would grant, and then end the process for touching.
Index stride_for(Index count, Index dimensions) {
    const Index bytes = count * (2 * dimensions + 1) * Index{sizeof(double)};
    if (const Index memory = physical_memory_bytes(); memory > 0 && bytes > memory)
        fail(MARKOV_ERROR_OUT_OF_MEMORY, count, " particles need ", bytes,
             " bytes, but the machine has ", memory);
    return (divide_up(count, swarm_padding) | 1) * swarm_padding;
}

AlignedArray<double> padded_rows(Index rows, Index count, Index stride, double padding) {
    AlignedArray<double> values(rows * stride);
    for (Index row = 0; row < rows; ++row)
        std::fill_n(values.data() + row * stride + count, stride - count, padding);
    return values;
}

class BuiltInSwarm final : public HostSwarm {
public:
    BuiltInSwarm(const Context &context, const Dynamics &dynamics, const SwarmShare &share)
        : HostSwarm(context, dynamics.dimensions, share, true), dynamics_(dynamics) {}

    Peak advance(Index step, const Sighting &sighting, double shift) override {
        const Index side = dynamics_.dimensions;
        const TileMove move =
            step == 0 ? TileMove{dynamics_.start.data(), nullptr, dynamics_.start_root.data()}
                      : TileMove{dynamics_.drift.data(), dynamics_.transition.data(),
                                 dynamics_.noise_root.data()};
        const TileSighting seen{dynamics_.sensor == Dynamics::Sensor::volatility, sighting.constant,
                                sighting.values.data(), std::ssize(sighting.values),
                                sighting.matrix.data()};
        for_each_tile(0, share().count, [&](const SwarmTile &tile, Index first) {
            const AlignedArray<double> room(2 * side * swarm_tile);
            kernels().draw({share().seed, static_cast<std::uint64_t>(Purpose::particle_normal),
                            share().first + first, step, side, true},
                           tile.count, room.data());
            kernels().move(tile, move, room.data(), room.data() + side * swarm_tile);
            kernels().weigh(tile, seen, shift);
            note_peak(tile, first);
        });
        return highest_peak();
    }

private:
    const Dynamics &dynamics_;
};

} // namespace

HostSwarm::HostSwarm(const Context &context, Index dimensions, const SwarmShare &share,
                     bool with_products)
    : pool_(context.pool), progress_(context.progress),
      kernels_(kernels_for<SwarmKernels>(context.tuning.instruction_set)), dimensions_(dimensions),
      share_(share), with_products_(with_products), stride_(stride_for(share.count, dimensions)),
      particles_(padded_rows(dimensions, share.count, stride_, 0)),
      log_weights_(padded_rows(1, share.count, stride_, -infinity)),
      tile_peaks_(divide_up(share.count, swarm_tile)) {
    for_each_tile(0, share.count, [](const SwarmTile &tile, Index) {
        std::fill_n(tile.log_weights, tile.count, 0);
    });
}

void HostSwarm::for_each_tile(Index begin, Index end, const TileWork &work) {
    pool_.run(divide_up(end - begin, swarm_block), progress_, [&](Index block) {
        progress_.poll();
        const Index start = begin + block * swarm_block;
        for (Index first = start; first < std::min(end, start + swarm_block); first += swarm_tile)
            work({particles_.data() + first, stride_, dimensions_, log_weights_.data() + first,
                  std::min(swarm_tile, end - first)},
                 first);
    });
}

double HostSwarm::note_peak(const SwarmTile &tile, Index first) {
    return tile_peaks_[first / swarm_tile] = kernels_.peak(tile);
}

Swarm::Peak HostSwarm::highest_peak() const {
    if (tile_peaks_.empty())
        return {};
    if (std::ranges::any_of(tile_peaks_, [](double peak) { return std::isnan(peak); }))
        return {not_a_number, {}};
    const auto highest = std::ranges::max_element(tile_peaks_);
    Index index = (highest - tile_peaks_.begin()) * swarm_tile;
    while (log_weights_.data()[index] != *highest)
        ++index;
    Peak peak{*highest, std::vector<double>(dimensions_)};
    pack_particles(particles_.data() + index, stride_, dimensions_, 1, peak.particle.data());
    return peak;
}

Tally HostSwarm::tally(double peak, int bits, std::span<const double> pivot) {
    const Index offsets = std::ssize(pivot);
    const Index products = with_products_ ? triangle(offsets) : 0;
    const Index length = first_moment + offsets + products;
    quantiser_ = {peak, bits};
    // Threads would slow each other down if their sums shared a cache line.
    sums_per_block_ = length + alignment / Index{sizeof(double)};
    block_sums_.assign(divide_up(share_.count, swarm_block) * sums_per_block_, 0);
    for_each_tile(0, share_.count, [&](const SwarmTile &tile, Index first) {
        double *sums = &block_sums_[first / swarm_block * sums_per_block_];
        const FlushToZero flushing;
        kernels_.tally(tile, quantiser_, pivot.data(),
                       {sums + weight_sum, sums + quanta_sum, sums + squares_sum,
                        offsets > 0 ? sums + first_moment : nullptr,
                        products > 0 ? sums + first_moment + offsets : nullptr});
    });
    std::vector<double> sums(length);
    for (Index block = 0; block < std::ssize(block_sums_); block += sums_per_block_)
        for (Index at = 0; at < length; ++at)
            sums[at] += block_sums_[block + at];
    const auto moments = sums.begin() + first_moment;
    return {sums[weight_sum],
            sums[quanta_sum],
            sums[squares_sum],
            {moments, moments + offsets},
            {moments + offsets, sums.end()}};
}

void HostSwarm::resample(const Comb &comb) {
    if (!spare_)
        spare_ = padded_rows(dimensions_, share_.count, stride_, 0);
    // Each block's sum of quanta gives way to that of the particles before its next tile.
    double earlier = 0;
    for (Index block = 0; block < std::ssize(block_sums_); block += sums_per_block_)
        earlier += std::exchange(block_sums_[block + quanta_sum], earlier);
    const TileComb teeth{comb.all_quanta, comb.particles, comb.density, comb.offset};
    double *copies = spare_->data();
    for_each_tile(0, share_.count, [&](const SwarmTile &tile, Index first) {
        alignas(alignment) double quanta[swarm_tile];
        double &before = block_sums_[first / swarm_block * sums_per_block_ + quanta_sum];
        kernels_.quantise(tile, quantiser_, quanta);
        before = kernels_.copy(tile, quanta, before, teeth, copies);
        std::fill_n(tile.log_weights, tile.count, 0);
    });
    std::swap(particles_, *spare_);
}

void HostSwarm::read(std::span<double> particles, std::span<double> log_weights,
                     std::span<double> quanta) {
    for_each_tile(0, share_.count, [&](const SwarmTile &tile, Index first) {
        if (!particles.empty())
            pack_particles(tile.particles, stride_, dimensions_, tile.count,
                           &particles[first * dimensions_]);
        if (!log_weights.empty())
            std::copy_n(tile.log_weights, tile.count, &log_weights[first]);
        if (!quanta.empty()) {
            alignas(alignment) double padded[swarm_tile];
            kernels_.quantise(tile, quantiser_, padded);
            std::copy_n(padded, tile.count, &quanta[first]);
        }
    });
}

void HostSwarm::write(std::span<const double> particles) {
    for_each_tile(0, share_.count, [&](const SwarmTile &tile, Index first) {
        unpack_particles(&particles[first * dimensions_], tile);
        std::fill_n(tile.log_weights, tile.count, 0);
    });
}

void pack_particles(const double *rows, Index stride, Index dimensions, Index count,
                    double *packed) {
    for (Index row = 0; row < dimensions; ++row)
        for (Index index = 0; index < count; ++index)
            packed[index * dimensions + row] = rows[row * stride + index];
}

void unpack_particles(const double *packed, const SwarmTile &tile) {
    for (Index row = 0; row < tile.dimensions; ++row)
        for (Index index = 0; index < tile.count; ++index)
            tile.particles[row * tile.stride + index] = packed[index * tile.dimensions + row];
}

std::unique_ptr<Swarm> make_swarm(const Context &context, const Dynamics &dynamics,
                                  const SwarmShare &share) {
    return std::make_unique<BuiltInSwarm>(context, dynamics, share);
}

} // namespace markov::cpu
