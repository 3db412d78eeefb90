// How work-items share out an array that is summed one way. kernels/teams.cl gives the terms.
#pragma once

#include "backend/opencl/device.hpp"

#include <bit>

namespace markov::opencl {

/// In packs. Each strip is `length` long, and the array holds a `run` of each in turn.
struct Strips {
    Index count;
    Index length;
    Index run;
};

/// A kernel's argument.
struct Teams {
    /// Each strip is one slab. At least `abreast` teams, a power of two, take turns among a group's
    /// work-items if there are so many strips. With 1, a team's members are neighbours. A
    /// team is small enough for each member to have about `share` packs or more.
    Teams(const Strips &shape, Index abreast, Index share = packs_per_turn)
        : strips(shape.count), length(shape.length), run(shape.run),
          slab(std::max<Index>(length, 1)) {
        const auto power_from = [](Index count) {
            return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(count)));
        };
        members = static_cast<cl_int>(std::min(sum_group / std::min(abreast, power_from(strips)),
                                               power_from(divide_up(length, share))));
        spacing = static_cast<cl_int>(abreast == 1 ? 1 : sum_group / members);
        groups_per_slab = static_cast<cl_int>(divide_up(strips, sum_group / members));
        hop_in_run = static_cast<cl_int>(members % run);
        hop = members / run * strips * run + hop_in_run;
        leap = hop + (strips - 1) * run;
    }

    Index turns() const { return divide_up(slab, members * packs_per_turn); }
    Index slabs() const { return divide_up(std::max<Index>(length, 1), slab); }
    Grid grid() const { return {slabs() * groups_per_slab * sum_group, sum_group}; }

    Teams with_turns(Index turns) const {
        Teams cut = *this;
        cut.slab = turns * members * packs_per_turn;
        return cut;
    }

    /// Slabs enough to keep the device evenly busy, yet so long that their sums cost little.
    Teams spread_over(const Device &device) const {
        constexpr Index groups_per_unit = 16;
        constexpr Index least_turns = 4;
        // Kernels count a slab's packs in an int.
        constexpr Index most_turns = (Index{1} << 30) / (sum_group * packs_per_turn);
        const Index wanted =
            divide_up(groups_per_unit * device.info().compute_units, groups_per_slab);
        return with_turns(std::clamp(divide_up(turns(), wanted), least_turns, most_turns));
    }

    cl_long strips;
    cl_long length;
    cl_long run;
    cl_long slab;
    /// How far on a member's next pack lies: in the array, there if it crosses one more end of a
    /// run, and in its run.
    cl_long hop;
    cl_long leap;
    cl_int hop_in_run;
    /// In a team: a power of two.
    cl_int members;
    /// Between a team's work-items.
    cl_int spacing;
    cl_int groups_per_slab;
};

} // namespace markov::opencl
