// How work-items share out an array that is summed one way. kernels/teams.cl gives the terms.
#pragma once

#include "backend/opencl/device.hpp"
#include "backend/opencl/records.hpp"

#include <bit>

namespace markov::opencl {

/// In packs. Each strip is `length` long, and the array holds a `run` of each in turn.
struct Strips {
    Index count;
    Index length;
    Index run;
};

class Teams {
public:
    /// Each strip is one slab. At least `abreast` teams, a power of two, take turns among a group's
    /// work-items if there are so many strips. With 1, a team's members are neighbours. A
    /// team is small enough for each member to have about `share` packs or more.
    Teams(const Device &device, const Strips &strips, Index abreast, Index share = packs_per_turn)
        : group_(device.group()), compute_units_(device.info().compute_units) {
        const auto power_from = [](Index count) {
            return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(count)));
        };
        const Index members = std::min(group_ / std::min(abreast, power_from(strips.count)),
                                       power_from(divide_up(strips.length, share)));
        const Index hop = members / strips.run * strips.count * strips.run + members % strips.run;
        record_ = {.strips = strips.count,
                   .length = strips.length,
                   .run = strips.run,
                   .slab = std::max<Index>(strips.length, 1),
                   .hop = hop,
                   .leap = hop + (strips.count - 1) * strips.run,
                   .hop_in_run = as_int(members % strips.run),
                   .members = as_int(members),
                   .spacing = as_int(abreast == 1 ? 1 : group_ / members),
                   .groups_per_slab = as_int(divide_up(strips.count, group_ / members))};
    }

    /// The kernel's argument.
    const records::Teams &record() const { return record_; }
    Index turns() const { return divide_up(record_.slab, record_.members * packs_per_turn); }
    Index slabs() const { return divide_up(std::max<Index>(record_.length, 1), record_.slab); }
    Grid grid() const { return {slabs() * record_.groups_per_slab * group_, group_}; }

    Teams with_turns(Index turns) const {
        Teams cut = *this;
        cut.record_.slab = turns * record_.members * packs_per_turn;
        return cut;
    }

    /// Slabs enough to keep the device evenly busy, yet so long that their sums cost little.
    Teams spread() const {
        constexpr Index groups_per_unit = 16;
        constexpr Index least_turns = 4;
        // Kernels count a slab's packs in an int.
        constexpr Index most_turns = (Index{1} << 30) / (large_group * packs_per_turn);
        const Index wanted = divide_up(groups_per_unit * compute_units_, record_.groups_per_slab);
        return with_turns(std::clamp(divide_up(turns(), wanted), least_turns, most_turns));
    }

private:
    Index group_;
    Index compute_units_;
    records::Teams record_{};
};

} // namespace markov::opencl
