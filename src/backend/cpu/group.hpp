// Runs the lanes of a sweep a group at a time: as many as a tile holds across lanes, or one across
// states.
#pragma once

#include "backend/cpu/arrivals.hpp"
#include "backend/cpu/emission_source.hpp"
#include "backend/cpu/varying_matrix.hpp"
#include "base/memory.hpp"

#include <array>
#include <optional>

namespace markov::cpu {

/// What all the groups of one sweep that lie the same way share.
template <class Real>
struct GroupSetup {
    const Job &job;
    const Sweep &sweep;
    const EmissionSource<Real> &source;
    Progress &progress;
    /// For the tiles' width and transposes.
    const Kernels<Real> &tiling;
    Real reach;
    RecursionKernels<Real> kernels;
    MatrixView<Real> forward;
    /// Only for smoothing and the E-step.
    MatrixView<Real> backward;
    /// Only for a wide-range E-step: log-probabilities in C order.
    const Real *log_matrix;
    /// Only for decoding.
    const Arrivals<Real> *arrivals;
    /// guessed_vector() in the semiring, if any lane needs it.
    std::vector<Real> guess;
    /// Only for sparse transitions. Their rows, or for decoding the logarithms of their columns,
    /// stand in for `log_matrix` and `arrivals`.
    SparseKernels<Real> sparse_kernels = {};
    const SparseMatrix<Real> *sparse = nullptr;
};

template <class Real>
class Group {
public:
    /// `members` index the sweep's lanes. `statistics` may be null.
    Group(const GroupSetup<Real> &setup, std::span<const std::int32_t> members,
          Statistics *statistics);

    void run();

private:
    using PerLane = std::array<Index, most_lanes>;

    /// The lead, the lanes' own rows, or the trail. All lanes begin a phase together.
    struct Phase {
        PerLane first{};
        PerLane steps{};
        Index longest = 0;
        bool is_own = false;
        /// A frame for each step, or null.
        Real *filtered = nullptr;
        Real *predicted = nullptr;
    };

    /// The scratch, by use. Each is one frame, or a block's frames or tiles.
    struct Buffers {
        Real *margin, *vector, *weighted, *parked, *exit;
        Real *features, *peaks, *totals;
        Real *frames, *ratios, *tiles, *more_tiles;
    };

    Index lay_out(std::byte *memory);

    const Lane &lane(Index w) const { return setup_.sweep.lanes[members_[w]]; }
    LaneResult &result(Index w) const { return setup_.sweep.results[members_[w]]; }
    std::span<double> boundary(Index w, Boundaries::Part part) const {
        return setup_.sweep.boundaries.at(lane(w).record, part);
    }
    /// Where a frame holds a lane's state.
    Index at(Index state, Index w) const { return state * lanes_ + w; }
    void copy_lane(const Real *from, Real *to, Index w) const;
    void save(const Real *frame, Index w, Boundaries::Part part) const;
    /// The tiles that cover some steps of a phase, and their rows.
    Tiles tiles_for(Index steps) const;
    TileRows rows_for(const Phase &phase, Index step);
    void write_rows(const Real *frames, Index step, Index steps, bool as_logarithms) const;

    // group_forward.hpp
    void set_out();
    void advance(const Phase &phase);
    void fill_densities(const Phase &phase, Index step, Index steps);
    void add_scores(Index step, Index steps);

    // group_retrace.hpp
    void retrace(const Phase &phase);
    void join_retrace(const Phase &phase, Index w);
    void add_statistics(Index step, Index steps);
    const Real *as_tiles(const Real *frames, Index steps, Real padding, Real *tiles) const;

    // group_backtrace.hpp
    void backtrace(const Phase &phase);
    void follow_back(const Real *frames, Index steps, Index state, Real *path) const;
    void write_path(const Real *path, Index step, Index steps) const;

    const GroupSetup<Real> &setup_;
    std::span<const std::int32_t> members_;
    Statistics *statistics_;
    Index size_;
    Index states_;
    /// The lanes in a frame, and the elements from one frame or tile to the next.
    Index lanes_;
    Index frame_;
    Index tile_;
    Index block_steps_;
    Real zero_;
    Real one_;
    Index failures_ = 0;
    Phase lead_;
    Phase own_;
    Phase trail_;
    Buffers buffers_{};
    PerLane first_rows_{};
    PerLane last_rows_{};
    /// Takes the place of the setup's matrices.
    std::optional<VaryingMatrix<Real>> varying_;
};

} // namespace markov::cpu
