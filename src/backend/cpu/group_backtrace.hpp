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

/// Writes the states of some steps, from the last to the first, given the state that follows them;
/// or -1 if none does. Returns the first.
template <class Real>
Index Group<Real>::follow_back(const Real *frames, Index steps, Index state,
                               std::int32_t *path) const {
    const Index states = states_;
    const Index stride = lanes_;
    const Index frame = frame_;
    const Real *matrix = setup_.arrivals->matrix.data();
    const Real *sure_stays = setup_.arrivals->sure_stays.data();
    Index step = steps - 1;
    if (state < 0) {
        state = best_state(frames + step * frame, stride, states, [](Index) { return Real{0}; });
        path[step--] = static_cast<std::int32_t>(state);
    }
    for (; step >= 0; --step) {
        const Real *values = frames + step * frame;
        if (!(values[state * stride] > sure_stays[state]))
            state = best_state(values, stride, states,
                               [row = matrix + state * states](Index from) { return row[from]; });
        path[step] = static_cast<std::int32_t>(state);
    }
    return state;
}

/// The forward pass keeps only values, and each back-pointer is found again here.
template <class Real>
void Group<Real>::backtrace(const Phase &phase) {
    PerLane states{};
    for (Index w = 0; w < size_; ++w)
        states[w] = phase.is_own && lane(w).has_future()
                        ? static_cast<Index>(boundary(w, Boundaries::tail)[0])
                        : -1;
    // The lanes take turns at a stretch of frames while it is in the cache.
    constexpr Index stretch = 64;
    std::array<std::int32_t, stretch> path;
    const ArrayView output = setup_.job.output;
    for (Index first = round_up(phase.longest, stretch) - stretch; first >= 0; first -= stretch)
        for (Index w = 0; w < size_; ++w) {
            const Index steps = std::min(stretch, phase.steps[w] - first);
            if (steps <= 0)
                continue;
            if (phase.is_own)
                for (Index step = 0; step < steps; step += 8)
                    __builtin_prefetch(output.address(phase.first[w] + first + step), 1);
            states[w] =
                follow_back(phase.filtered + first * frame_ + w, steps, states[w], path.data());
            if (phase.is_own)
                visit_type(output.type(), [&]<class T>(T) {
                    std::byte *target = output.address(phase.first[w] + first);
                    const Index stride = output.row_stride();
                    for (Index step = 0; step < steps; ++step)
                        store_element(target + step * stride, static_cast<T>(path[step]));
                });
        }
    for (Index w = 0; w < size_; ++w)
        if (phase.steps[w] > 0 && lane(w).record >= 0)
            boundary(w, phase.is_own ? Boundaries::head : Boundaries::tail)[0] =
                static_cast<double>(states[w]);
}

} // namespace markov::cpu
