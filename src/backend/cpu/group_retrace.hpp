// The backward half of Group.
#pragma once

#include "backend/cpu/flush_to_zero.hpp"
#include "backend/cpu/group.hpp"

#include <algorithm>

namespace markov::cpu {

/// Goes back over a phase. A lane's ratios are zero, so that it adds nothing, until it joins.
template <class Real>
void Group<Real>::retrace(const Phase &phase) {
    if (phase.longest == 0)
        return;
    std::fill_n(buffers_.vector, frame_, zero_);
    for (Index end = phase.longest; end > 0;) {
        Index step = std::max<Index>(end - block_steps_, 0);
        for (Index w = 0; w < size_; ++w) {
            if (phase.steps[w] == end && result(w).failed_step < 0)
                join_retrace(phase, w);
            if (phase.steps[w] < end)
                step = std::max(step, phase.steps[w]);
        }
        const Index steps = end - step;
        {
            const FlushToZero flush;
            setup_.kernels.backward(
                {varying_ ? varying_->backward(rows_for(phase, step), steps) : setup_.backward,
                 static_cast<int>(steps), phase.filtered + step * frame_,
                 phase.predicted + step * frame_, buffers_.vector, buffers_.weighted,
                 buffers_.frames, buffers_.ratios});
            if (phase.is_own && statistics_ != nullptr)
                add_statistics(step, steps);
        }
        if (phase.is_own && setup_.sweep.task == Task::smooth)
            write_rows(buffers_.frames, step, steps, false);
        setup_.progress.poll();
        end = step;
    }
    for (Index w = 0; w < size_; ++w) {
        if (phase.steps[w] > 0)
            save(buffers_.frames, w, phase.is_own ? Boundaries::head : Boundaries::tail);
        if (phase.is_own && statistics_ != nullptr && lane(w).opens_sequence)
            for (Index state = 0; state < states_; ++state)
                statistics_->initial()[state] += buffers_.frames[at(state, w)];
    }
}

template <class Real>
void Group<Real>::join_retrace(const Phase &phase, Index w) {
    for (Index state = 0; state < states_; ++state) {
        double ratio = lane(w).finish == Finish::guessed ? setup_.guess[state] : one_;
        if (phase.is_own && lane(w).has_future()) {
            const double gamma = boundary(w, Boundaries::tail)[state];
            const double predicted = buffers_.exit[at(state, w)];
            ratio = predicted == zero_                          ? zero_
                    : setup_.sweep.semiring == Semiring::scaled ? gamma / predicted
                                                                : std::log(gamma) - predicted;
        }
        buffers_.vector[at(state, w)] = static_cast<Real>(ratio);
    }
}

template <class Real>
void Group<Real>::add_statistics(Index step, Index steps) {
    // No transition follows the last row of a sequence.
    for (Index w = 0; w < size_; ++w)
        if (own_.steps[w] == step + steps && !lane(w).has_future())
            for (Index state = 0; state < states_; ++state)
                buffers_.ratios[(steps - 1) * frame_ + at(state, w)] = zero_;
    const Tiles tiles = tiles_for(steps);
    const Real *filtered = as_tiles(own_.filtered + step * frame_, steps, zero_, buffers_.tiles);
    const Real *ratios = as_tiles(buffers_.ratios, steps, zero_, buffers_.more_tiles);
    double *counts = statistics_->transitions().data();
    if (varying_)
        varying_->count(rows_for(own_, step), tiles, filtered, ratios, *statistics_);
    else if (setup_.sparse != nullptr)
        setup_.sparse_kernels.count_transitions(tiles, filtered, ratios, *setup_.sparse, counts);
    else
        setup_.kernels.count_transitions(tiles, filtered, ratios, setup_.log_matrix, counts);
    setup_.source.accumulate(rows_for(own_, step), tiles, buffers_.features,
                             as_tiles(buffers_.frames, steps, 0, buffers_.tiles),
                             statistics_->emission());
}

/// Across lanes, frames are tiles already.
template <class Real>
const Real *Group<Real>::as_tiles(const Real *frames, Index steps, Real padding,
                                  Real *tiles) const {
    if (lanes_ > 1)
        return frames;
    const Index width = setup_.tiling.width;
    const Index whole = steps / width;
    setup_.tiling.frames_to_tiles(tiles_for(whole * width), frame_, frames, tiles);
    Real *target = tiles + whole * tile_;
    for (Index state = 0; state < states_ && whole * width < steps; ++state)
        for (Index t = whole * width; t < (whole + 1) * width; ++t)
            *target++ = t < steps ? frames[t * frame_ + state] : padding;
    return tiles;
}

} // namespace markov::cpu
