#include "backend/cpu/group.hpp"

#include "backend/cpu/group_backtrace.hpp"
#include "backend/cpu/group_forward.hpp"
#include "backend/cpu/group_retrace.hpp"

#include <algorithm>

namespace markov::cpu {
namespace {

/// As many as stay in the cache; but the E-step pays for a pass over its statistics in each block.
/// With sparse transitions that pass is short, and a tile may be huge.
Index tiles_per_block(Task task, bool is_sparse, Index tile_bytes) {
    if (task == Task::expect && !is_sparse)
        return most_tiles;
    const Index block_bytes = task == Task::expect ? 512 << 10 : 32 << 10;
    return std::clamp<Index>(block_bytes / tile_bytes, 1, most_tiles);
}

} // namespace

template <class Real>
Group<Real>::Group(const GroupSetup<Real> &setup, std::span<const std::int32_t> members,
                   Statistics *statistics)
    : setup_(setup), members_(members), statistics_(statistics), size_(std::ssize(members)),
      states_(setup.job.model.value.states()),
      lanes_(setup.forward.layout.across == Across::lanes ? setup.tiling.width : 1),
      frame_(setup.forward.layout.frame), tile_(lanes_ > 1 ? frame_ : states_ * setup.tiling.width),
      block_steps_(
          tiles_per_block(setup.sweep.task, setup.sparse != nullptr, tile_ * Index{sizeof(Real)}) *
          setup.tiling.width / lanes_),
      zero_(setup.sweep.semiring == Semiring::scaled ? 0 : static_cast<Real>(-infinity)),
      one_(setup.sweep.semiring == Semiring::scaled ? 1 : 0) {
    const auto add = [](Phase &phase, Index w, Index first, Index steps) {
        phase.first[w] = first;
        phase.steps[w] = steps;
        phase.longest = std::max(phase.longest, steps);
    };
    for (Index w = 0; w < size_; ++w) {
        const Lane &member = lane(w);
        add(lead_, w, member.begin - member.lead, member.lead);
        add(own_, w, member.begin, member.length);
        add(trail_, w, member.begin + member.length, member.trail);
    }
    own_.is_own = true;
    const Index longest = std::max({lead_.longest, own_.longest, trail_.longest});
    block_steps_ = std::min(block_steps_, round_up(longest, setup.tiling.width / lanes_));
    if (setup.job.model.value.variation)
        varying_.emplace(setup.job, setup.forward.layout,
                         setup.tiling.varying(setup.sweep.semiring),
                         statistics != nullptr ? block_steps_ : 1);
}

/// Points the buffers into `memory`, if there is any, and returns the bytes that they take.
template <class Real>
Index Group<Real>::lay_out(std::byte *memory) {
    Index bytes = 0;
    const auto take = [&](Index elements) {
        Real *start = memory != nullptr ? reinterpret_cast<Real *>(memory + bytes) : nullptr;
        bytes += round_up(elements * Index{sizeof(Real)}, alignment);
        return start;
    };
    const Index tiles = tiles_for(block_steps_).count;
    // Diagonals reach a frame to either side of the two that products read.
    const Index margin = lanes_ > 1 ? 0 : frame_;
    buffers_.margin = take(margin);
    for (Real **frame : {&buffers_.vector, &buffers_.weighted})
        *frame = take(frame_ + margin);
    for (Real **frame : {&buffers_.parked, &buffers_.exit})
        *frame = take(frame_);
    buffers_.features = take(setup_.source.scratch_size(tiles));
    buffers_.peaks = take(tiles * setup_.tiling.width);
    buffers_.totals = take(tiles * setup_.tiling.width);
    buffers_.frames = take(block_steps_ * frame_);
    buffers_.ratios = take(block_steps_ * frame_);
    buffers_.tiles = take(lanes_ > 1 ? 0 : tiles * tile_);
    buffers_.more_tiles = take(lanes_ > 1 ? 0 : tiles * tile_);
    const Task task = setup_.sweep.task;
    for (Phase *phase : {&own_, &trail_}) {
        if (retraces(task))
            phase->filtered = take(phase->longest * frame_);
        if (retraces(task) && task != Task::decode)
            phase->predicted = take(phase->longest * frame_);
    }
    return bytes;
}

template <class Real>
void Group<Real>::run() {
    const AlignedArray<std::byte> scratch(lay_out(nullptr));
    lay_out(scratch.data());
    set_out();
    advance(lead_);
    for (Index w = 0; w < size_; ++w)
        if (lane(w).start != Start::given)
            save(buffers_.vector, w, Boundaries::entry);
    advance(own_);
    for (Index w = 0; w < size_; ++w)
        save(buffers_.vector, w, Boundaries::exit);
    if (!retraces(setup_.sweep.task) || failures_ == size_)
        return;
    std::copy_n(buffers_.vector, frame_, buffers_.exit);
    advance(trail_);
    for (const Phase *phase : {&trail_, &own_}) {
        if (setup_.sweep.task == Task::decode)
            backtrace(*phase);
        else
            retrace(*phase);
    }
}

template <class Real>
void Group<Real>::copy_lane(const Real *from, Real *to, Index w) const {
    for (Index state = 0; state < states_; ++state)
        to[at(state, w)] = from[at(state, w)];
}

template <class Real>
void Group<Real>::save(const Real *frame, Index w, Boundaries::Part part) const {
    for (Index state = 0; state < states_ && lane(w).record >= 0; ++state)
        boundary(w, part)[state] = frame[at(state, w)];
}

template <class Real>
Tiles Group<Real>::tiles_for(Index steps) const {
    return {static_cast<int>(lanes_ > 1 ? steps : divide_up(steps, setup_.tiling.width)),
            static_cast<int>(states_), tile_};
}

template <class Real>
TileRows Group<Real>::rows_for(const Phase &phase, Index step) {
    for (Index item = 0; item < setup_.tiling.width; ++item) {
        const Index w = lanes_ > 1 && item < size_ ? item : 0;
        first_rows_[item] = phase.first[w] + step + (lanes_ > 1 ? 0 : item);
        last_rows_[item] = phase.steps[w] > 0 ? phase.first[w] + phase.steps[w] - 1 : lane(w).begin;
    }
    return {first_rows_.data(), last_rows_.data(), setup_.tiling.width / lanes_};
}

template <class Real>
void Group<Real>::write_rows(const Real *frames, Index step, Index steps,
                             bool as_logarithms) const {
    const ArrayView &output = setup_.job.output;
    const auto write = [&]<class T>(T) {
        const Index stride = output.column_stride();
        for (Index w = 0; w < size_; ++w)
            for (Index t = 0; t < steps && step < own_.steps[w]; ++t) {
                std::byte *row = output.address(lane(w).begin + step + t);
                const Real *frame = frames + t * frame_ + w;
                for (Index state = 0; state < states_; ++state) {
                    const Real value = frame[state * lanes_];
                    store_element(row + state * stride,
                                  static_cast<T>(as_logarithms ? std::exp(value) : value));
                }
            }
    };
    output.type() == MARKOV_FLOAT32 ? write(float{}) : write(double{});
}

template class Group<double>;
template class Group<float>;

} // namespace markov::cpu
