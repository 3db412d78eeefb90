// Particles in the host's memory.
#pragma once

#include "backend/backend.hpp"
#include "backend/cpu/swarm_kernels.hpp"
#include "base/memory.hpp"

namespace markov::cpu {

/// The particles that a thread takes at a time. Sums are made for each block and then added in
/// order, so they do not depend on the threads.
inline constexpr Index swarm_block = 4 * swarm_tile;

/// All of a swarm but its model.
class HostSwarm : public Swarm {
public:
    Tally tally(double peak, int bits, std::span<const double> pivot) final;
    void resample(const Comb &comb) final;
    void read(std::span<double> particles, std::span<double> log_weights,
              std::span<double> quanta) final;
    void write(std::span<const double> particles) final;

protected:
    using TileWork = std::function<void(const SwarmTile &tile, Index first)>;

    HostSwarm(const Context &context, Index dimensions, const SwarmShare &share,
              bool with_products);

    const SwarmKernels &kernels() const { return kernels_; }
    const SwarmShare &share() const { return share_; }

    /// Shares out the tiles among the threads. `begin` is where a block does.
    void for_each_tile(Index begin, Index end, const TileWork &work);
    /// Keeps and returns the peak of a tile that has just been weighed.
    double note_peak(const SwarmTile &tile, Index first);
    Peak highest_peak() const;

private:
    ThreadPool &pool_;
    Progress &progress_;
    const SwarmKernels &kernels_;
    Index dimensions_;
    SwarmShare share_;
    bool with_products_;
    Index stride_;
    AlignedArray<double> particles_;
    /// Where resample() puts the copies, once it has run.
    std::optional<AlignedArray<double>> spare_;
    AlignedArray<double> log_weights_;
    std::vector<double> tile_peaks_;
    /// From the last tally. Quanta are worked out again, which costs less than storing them.
    Quantiser quantiser_{};
    std::vector<double> block_sums_;
    Index sums_per_block_ = 0;
};

/// Copies `count` particles from rows for each dimension to a row for each particle, and back.
void pack_particles(const double *rows, Index stride, Index dimensions, Index count,
                    double *packed);
void unpack_particles(const double *packed, const SwarmTile &tile);

std::unique_ptr<Swarm> make_swarm(const Context &context, const Dynamics &dynamics,
                                  const SwarmShare &share);

} // namespace markov::cpu
