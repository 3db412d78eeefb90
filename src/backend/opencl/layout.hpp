// How a lane's states are shared out among work-items.
#pragma once

#include "backend/backend.hpp"

#include <compare>

namespace markov::opencl {

inline constexpr Index warp = 32;
/// Each device has one of these as its largest work-group. Sums need a power of four.
inline constexpr Index large_group = 256;
inline constexpr Index small_group = 64;
inline constexpr Index tile_lanes = 32;
inline constexpr Index tile_states = 64;
/// A work-item's private arrays grow with the states, and a processor's OpenCL keeps those of a
/// whole team on one thread's stack. With so many they take 1.8 MiB, and a stack may have only 2.
inline constexpr Index most_sparse_device_states = 24576;

/// The padded state count. A program serves one, and takes time to build, so they are few.
Index pitch_for(Index states, KernelShape shape);

/// The work-items that hold a lane's vector.
struct Team {
    Index members = 0;
    /// The states that each owns. Together they cover at least the pitch.
    Index owned = 0;

    /// A work-group is one team, or a warp of small ones.
    Index group() const { return std::max(members, warp); }
    Index lanes_in_group() const { return group() / members; }

    bool operator==(const Team &) const = default;
    // NOLINTNEXTLINE(modernize-use-nullptr): orderings compare with a literal 0
    std::strong_ordering operator<=>(const Team &) const = default;
};

Team team_for(Index pitch, KernelShape shape, Precision precision, Index largest_group);

} // namespace markov::opencl
