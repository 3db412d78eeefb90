// What each instruction set gives the particle filter.
#pragma once

#include <cstdint>

namespace markov::cpu {

/// Kernels work on whole multiples of so many particles, so every lane runs the same code.
inline constexpr std::int64_t swarm_padding = 32;
/// The most particles in a tile. It stays in the first-level cache, and is no power of two so that
/// rows do not compete for its sets.
inline constexpr std::int64_t swarm_tile = 15 * swarm_padding;

/// Some particles, with a row for each dimension. The padding after them is 0, and its log-weights
/// are -infinity.
struct SwarmTile {
    double *particles;
    std::int64_t stride;
    std::int64_t dimensions;
    double *log_weights;
    std::int64_t count;
};

/// Draws as SwarmShare defines them, for the particles from number `first`.
struct TileDraws {
    std::uint64_t seed;
    std::uint64_t purpose;
    std::int64_t first;
    std::int64_t step;
    std::int64_t each;
    /// Otherwise they are uniform.
    bool are_normal;
};

/// x becomes offset + transition x + root z. `transition` may be null.
struct TileMove {
    const double *offset;
    const double *transition;
    const double *root;
};

/// As a Sighting.
struct TileSighting {
    bool is_volatility;
    double constant;
    const double *values;
    std::int64_t count;
    const double *matrix;
};

struct Quantiser {
    double peak;
    int bits;
};

/// As a Tally, which the kernel adds to. Moments are gathered where their pointers are not null.
struct TileSums {
    double *weight;
    double *quanta;
    double *squared_quanta;
    double *offsets;
    double *products;
};

/// As a Comb.
struct TileComb {
    double all_quanta;
    std::int64_t particles;
    double density;
    double offset;
};

/// Arrays beside the tile are aligned, and have rows of `swarm_tile`.
struct SwarmKernels {
    void (*draw)(const TileDraws &draws, std::int64_t count, double *rows);
    /// `room` has a row for each dimension.
    void (*move)(const SwarmTile &tile, const TileMove &move, const double *normals, double *room);
    void (*weigh)(const SwarmTile &tile, const TileSighting &sighting, double shift);
    /// As Swarm::Peak has it.
    double (*peak)(const SwarmTile &tile);
    void (*tally)(const SwarmTile &tile, Quantiser quantiser, const double *pivot,
                  const TileSums &sums);
    void (*quantise)(const SwarmTile &tile, Quantiser quantiser, double *quanta);
    /// Writes the tile's copies to their places in `copies`, whose rows have the tile's stride.
    /// `before` is the quanta of all earlier particles. Returns those of the tile too.
    double (*copy)(const SwarmTile &tile, const double *quanta, double before, const TileComb &comb,
                   double *copies);

    static const SwarmKernels baseline, avx2, avx512;
};

} // namespace markov::cpu
