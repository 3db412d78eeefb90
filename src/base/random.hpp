// Counter-based random numbers: a draw depends on what it is for, never on who asks first.
#pragma once

#include "base/numbers.hpp"

#include <array>
#include <span>

namespace markov {

/// Keeps the streams of different features apart. Changing a value changes seeded results.
enum class Purpose : std::uint64_t {
    sample_state = 1,
    sample_emission = 2,
    fit_start = 3,
    probe = 4,
    sample_path = 5,
    /// A Swarm's normal draws, which have a narrower Philox of their own.
    particle_normal = 6,
    particle_uniform = 7,
    resample = 8,
    network_weights = 9,
    shuffle = 10
};

/// Philox, keyed by the seed, with the counter (purpose, item, step, draw).
class Random {
public:
    Random(std::uint64_t seed, Purpose purpose, Index item, Index step = 0);

    /// Uniform on the open interval (0, 1).
    double uniform();
    /// Uniform on 0 to `count` - 1.
    Index below(Index count);
    double normal();
    double poisson(double rate);
    /// An index drawn by the running totals of some weights; never one of weight zero.
    Index choose(std::span<const double> cumulative);

private:
    std::uint64_t seed_;
    std::array<std::uint64_t, 4> counter_;
    std::array<std::uint64_t, 4> block_{};
    std::size_t used_ = block_.size();
};

} // namespace markov
