// The part of Group that follows best paths back.
#pragma once

#include "backend/cpu/group.hpp"

namespace markov::cpu {

/// The lowest state with the best value + arrival(state). It is written without branches, which
/// would be mispredicted.
template <class Real, class Arrival>
Index best_state(const Real *values, Index stride, Index states, const Arrival &arrival) {
    Real best = values[0] + arrival(0);
    Index choice = 0;
    for (Index state = 1; state < states; ++state) {
        const Real value = values[state * stride] + arrival(state);
        choice += (state - choice) & -static_cast<Index>(value > best);
        best = value > best ? value : best;
    }
    return choice;
}

/// The same among the states that sparse `arrivals` lead from. Only a failed lane finds none.
template <class Real>
Index best_predecessor(const Real *values, Index stride, const SparseMatrix<Real> &arrivals,
                       Index to) {
    auto best = static_cast<Real>(-infinity);
    Index choice = 0;
    for (Index entry = arrivals.starts[to]; entry < arrivals.starts[to + 1]; ++entry) {
        const Index from = arrivals.columns[entry];
        const Real value = values[from * stride] + arrivals.weights[entry];
        choice = value > best ? from : choice;
        best = value > best ? value : best;
    }
    return choice;
}

/// What RecursionKernels::backtrace does, for one lane.
template <class Real>
void Group<Real>::follow_back(const Real *frames, Index steps, Index state, Real *path) const {
    const Index states = states_;
    const Index stride = lanes_;
    const Index frame = frame_;
    Index step = steps - 1;
    if (state < 0) {
        state = best_state(frames + step * frame, stride, states, [](Index) { return Real{0}; });
        path[step-- * stride] = static_cast<Real>(state);
    }
    if (setup_.sparse != nullptr) {
        for (; step >= 0; --step) {
            state = best_predecessor(frames + step * frame, stride, *setup_.sparse, state);
            path[step * stride] = static_cast<Real>(state);
        }
        return;
    }
    const Real *matrix = setup_.arrivals->matrix.data();
    const Real *sure_stays = setup_.arrivals->sure_stays.data();
    for (; step >= 0; --step) {
        const Real *values = frames + step * frame;
        if (!(values[state * stride] > sure_stays[state]))
            state = best_state(values, stride, states,
                               [row = matrix + state * states](Index from) { return row[from]; });
        path[step * stride] = static_cast<Real>(state);
    }
}

/// Takes its arguments by value, since the stores may alias anything else.
template <class T, class Real>
void store_states(const Real *states, Index state_stride, Index count, std::byte *target,
                  Index stride) {
#pragma GCC unroll 4
    for (Index t = 0; t < count; ++t)
        store_element(target + t * stride,
                      static_cast<T>(static_cast<std::int32_t>(states[t * state_stride])));
}

template <class Real>
void Group<Real>::write_path(const Real *path, Index step, Index steps) const {
    const ArrayView &output = setup_.job.output;
    visit_type(output.type(), [&]<class T>(T) {
        for (Index w = 0; w < size_; ++w) {
            if (own_.steps[w] <= step)
                continue;
            std::byte *target = output.address(own_.first[w] + step);
            store_states<T>(path + w, lanes_, steps, target, output.row_stride());
            for (Index t = 8; t <= std::min(steps, step); t += 8) // The next block's rows.
                __builtin_prefetch(target - t * output.row_stride(), 1);
        }
    });
}

/// The forward pass keeps only values, and each back-pointer is found again here. Blocks stop
/// wherever a lane ends, so that it can join.
template <class Real>
void Group<Real>::backtrace(const Phase &phase) {
    constexpr Index most_steps = 64;
    alignas(alignment) std::array<Real, most_lanes> states{};
    alignas(alignment) std::array<Real, most_steps * most_lanes> path;
    for (Index end = phase.longest; end > 0;) {
        Index step = std::max<Index>(end - most_steps, 0);
        for (Index w = 0; w < size_; ++w) {
            if (phase.steps[w] == end)
                states[w] = static_cast<Real>(
                    phase.is_own && lane(w).has_future() ? boundary(w, Boundaries::tail)[0] : -1);
            if (phase.steps[w] < end)
                step = std::max(step, phase.steps[w]);
        }
        const Index steps = end - step;
        const Real *frames = phase.filtered + step * frame_;
        const BacktraceBlock<Real> block{setup_.forward, static_cast<int>(steps), frames,
                                         states.data(), path.data()};
        if (varying_)
            varying_->backtrace(rows_for(phase, step), block);
        else if (setup_.kernels.backtrace != nullptr)
            setup_.kernels.backtrace(block);
        for (Index w = 0; w < size_; ++w) {
            if (phase.steps[w] < end)
                continue;
            if (setup_.kernels.backtrace == nullptr && !varying_)
                follow_back(frames + w, steps, static_cast<Index>(states[w]), &path[w]);
            states[w] = path[w];
        }
        if (phase.is_own)
            write_path(path.data(), step, steps);
        end = step;
    }
    for (Index w = 0; w < size_; ++w)
        if (phase.steps[w] > 0 && lane(w).record >= 0)
            boundary(w, phase.is_own ? Boundaries::head : Boundaries::tail)[0] =
                static_cast<double>(states[w]);
}

} // namespace markov::cpu
