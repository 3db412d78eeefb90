// The forward half of Group.
#pragma once

#include "backend/cpu/flush_to_zero.hpp"
#include "backend/cpu/group.hpp"
#include "backend/lanes/weights.hpp"

#include <numeric>

namespace markov::cpu {

template <class Real>
void Group<Real>::set_out() {
    // The states that only pad a frame are impossible throughout.
    std::fill(buffers_.margin, buffers_.parked, zero_);
    std::fill_n(buffers_.frames, block_steps_ * frame_, zero_);
    const Encoding encoding = vector_encoding(setup_.sweep.semiring);
    for (Index state = 0; state < states_; ++state) {
        const Real initial = encode<Real>(setup_.job.model.value.initial[state], encoding);
        for (Index w = 0; w < size_; ++w)
            buffers_.vector[at(state, w)] =
                lane(w).start == Start::given
                    ? static_cast<Real>(boundary(w, Boundaries::entry)[state])
                : lane(w).start == Start::guessed ? setup_.guess[state]
                                                  : initial;
    }
}

/// Takes the predicted vectors through a phase. Blocks stop wherever a lane ends, so that its
/// vector can be parked while the others go on. It stops once every lane has failed.
template <class Real>
void Group<Real>::advance(const Phase &phase) {
    const bool filters = phase.is_own && setup_.sweep.task == Task::filter;
    for (Index step = 0; step < phase.longest && failures_ < size_;) {
        Index steps = block_steps_;
        Index running = 0;
        for (Index w = 0; w < size_; ++w) {
            if (phase.steps[w] == step)
                copy_lane(buffers_.vector, buffers_.parked, w);
            if (phase.steps[w] > step) {
                steps = std::min(steps, phase.steps[w] - step);
                ++running;
            }
        }
        const auto history = [&](Real *frames) {
            return frames != nullptr ? frames + step * frame_ : nullptr;
        };
        {
            const FlushToZero flush;
            fill_densities(phase, step, steps);
            setup_.kernels.forward(
                {varying_ ? varying_->forward(rows_for(phase, step)) : setup_.forward,
                 static_cast<int>(steps), buffers_.frames, buffers_.vector, buffers_.weighted,
                 buffers_.totals, filters ? buffers_.ratios : history(phase.filtered),
                 history(phase.predicted), filters});
        }
        if (phase.is_own)
            add_scores(step, steps);
        if (filters)
            write_rows(buffers_.ratios, step, steps, setup_.sweep.semiring != Semiring::scaled);
        setup_.progress.add_work(phase.is_own ? steps * running : 0);
        step += steps;
    }
    for (Index w = 0; w < size_; ++w)
        if (phase.steps[w] < phase.longest && failures_ < size_)
            copy_lane(buffers_.parked, buffers_.vector, w);
}

template <class Real>
void Group<Real>::fill_densities(const Phase &phase, Index step, Index steps) {
    const Tiles tiles = tiles_for(steps);
    Real *values = lanes_ > 1 ? buffers_.frames : buffers_.tiles;
    setup_.source.fill(rows_for(phase, step), tiles, buffers_.features, values);
    setup_.kernels.relate(tiles, values, buffers_.peaks);
    if (lanes_ == 1)
        setup_.tiling.tiles_to_frames(tiles, frame_, values, buffers_.frames);
}

template <class Real>
void Group<Real>::add_scores(Index step, Index steps) {
    const int tiles = tiles_for(steps).count;
    const Index width = setup_.tiling.width;
    const Real reach = setup_.reach;
    std::fill(buffers_.totals + steps * lanes_, buffers_.totals + tiles * width, one_);
    std::fill(buffers_.peaks + steps * lanes_, buffers_.peaks + tiles * width, 0);
    alignas(alignment) std::array<Real, most_lanes> scores;
    setup_.kernels.score(tiles, buffers_.totals, buffers_.peaks, reach, scores.data());
    for (Index w = 0; w < size_; ++w) {
        LaneResult &outcome = result(w);
        if (own_.steps[w] <= step || outcome.failed_step >= 0)
            continue;
        const double sum =
            lanes_ > 1 ? scores[w] : std::accumulate(scores.begin(), scores.begin() + width, 0.0);
        outcome.score += sum;
        for (Index t = steps - 1; t >= 0 && sum == -infinity; --t) {
            const Index item = t * lanes_ + w;
            if (!(buffers_.totals[item] > std::max(zero_, -reach) &&
                  std::abs(buffers_.peaks[item]) <= reach))
                outcome.failed_step = static_cast<std::int32_t>(step + t);
        }
        failures_ += outcome.failed_step >= 0 ? 1 : 0;
    }
}

} // namespace markov::cpu
