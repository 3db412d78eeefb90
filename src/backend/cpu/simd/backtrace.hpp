// The backtrace across lanes, for so few states that picking among all transitions costs less than
// a scalar search's mispredicted branches.
#pragma once

#include "backend/cpu/simd/vector.hpp"

namespace markov::cpu::HWY_NAMESPACE {

constexpr int most_backtrace_states = 4;

/// The matrix is a single panel.
template <int Pitch, class Real>
void backtrace(const BacktraceBlock<Real> &arguments) {
    const BacktraceBlock<Real> block = arguments;
    Vector<Real> states[] = {load(block.states), load(block.states + lanes<Real>)};
    for (Offset step = block.steps - 1; step >= 0; --step)
#pragma GCC unroll 2
        for (int v = 0; v < 2; ++v) {
            const Real *values =
                block.filtered_history + step * block.matrix.layout.frame + v * lanes<Real>;
            const auto score_from = [&](int from) HWY_ATTR {
                auto arrival = splat<Real>(0);
                for (int to = 0; to < Pitch; ++to)
                    arrival =
                        hn::IfThenElse(states[v] == splat(static_cast<Real>(to)),
                                       splat(block.matrix.panels[from * Pitch + to]), arrival);
                return load(values + from * width<Real>) + arrival;
            };
            auto best = score_from(0);
            auto choice = splat<Real>(0);
#pragma GCC unroll 4
            for (int from = 1; from < Pitch; ++from) {
                const auto score = score_from(from);
                choice = hn::IfThenElse(score > best, splat(static_cast<Real>(from)), choice);
                best = hn::Max(best, score);
            }
            states[v] = choice;
            store(choice, block.path + step * width<Real> + v * lanes<Real>);
        }
}

} // namespace markov::cpu::HWY_NAMESPACE
