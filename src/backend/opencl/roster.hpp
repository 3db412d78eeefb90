// The lanes of one wave as the device lists them, and what it reports of each.
#pragma once

#include "backend/lanes/sweep.hpp"
#include "backend/opencl/workspace.hpp"

namespace markov::opencl {

inline Index steps_of(const Lane &lane) {
    return lane.lead + lane.length + lane.trail;
}

/// The slots that a lane's trail, or those of its pieces, take in the histories.
inline Index trail_slots(const Lane &lane, const Sweep &sweep) {
    return lane.trail + (retraces(sweep.task) ? (lane.pieces - 1) * sweep.piece_warm_up : 0);
}

class Roster {
public:
    /// Takes `count` of the sweep's lanes from `first`, for kernels of `program` that keep vectors
    /// of `pitch`.
    Roster(Device &device, Workspace &workspace, const Sweep &sweep, Index first, Index count,
           const ProgramKey &program, Index pitch);

    /// In the order of their rows.
    std::span<const Lane> lanes() const { return lanes_; }
    /// In the device's order. Where lanes differ much, or the shape is wide, the longest come
    /// first.
    const Lane &ranked(Index rank) const { return lanes_[index_of(rank)]; }
    /// The lanes or their pieces, and the empty ones that fill up the last work-group.
    Index places() const { return places_; }
    Index own_slots() const { return own_slots_; }
    /// With the trails', and one for empty lanes to read.
    Index slots() const { return own_slots_ + trail_slots_ + 1; }

    /// Queues the lanes and their given boundaries. The data on the device begins at row `origin`.
    void send(Index origin);
    /// Queues the return of the results. Once it has finished, deliver() hands them to the sweep.
    void fetch(Index states);
    void deliver();

private:
    bool is_in_pieces() const { return sweep_.piece_warm_up > 0; }
    Index index_of(Index rank) const { return order_.empty() ? rank : order_[rank]; }
    ProgramKey plain_program() const { return {program_.precision, program_.semiring}; }
    Index boundary_bytes() const;
    void rank_lanes();
    void send_boundaries();
    /// Calls visit(device elements, host elements) for a part of each lane's record that is wanted.
    template <class Wanted, class Visit>
    void for_each_boundary(Boundaries::Part part, const Wanted &wanted, const Visit &visit);

    Device &device_;
    Workspace &workspace_;
    const Sweep &sweep_;
    std::span<const Lane> lanes_;
    std::span<LaneResult> results_;
    const ProgramKey &program_;
    Index pitch_;
    /// Empty if the device takes the lanes as they come.
    std::vector<std::int32_t> order_;
    Index places_ = 0;
    Index own_slots_ = 0;
    Index trail_slots_ = 0;
    bool has_records_ = false;
    bool has_given_ = false;
};

} // namespace markov::opencl
