// Backend::multiply for a dense matrix, on the CPU.
#pragma once

#include "backend/cpu/flush_to_zero.hpp"
#include "backend/cpu/panels.hpp"
#include "backend/cpu/sweeper.hpp"

namespace markov::cpu {

template <class Real>
void multiply(const Context &context, const Kernels<Real> &kernels, KernelShape shape,
              const Transitions &transitions, const Copies &copies, std::span<double> vectors,
              Index steps) {
    // The multiply-adds that make a task worth handing to a thread.
    constexpr Index task_work = Index{1} << 18;
    const Index states = transitions.states();
    const Index count = std::ssize(vectors) / states;
    const Index lanes = count < fewest_across_lanes(kernels.width) ? 1 : kernels.width;
    const Layout layout =
        kernels.layout(static_cast<int>(states), lanes > 1 ? Across::lanes : Across::states, false,
                       shape == KernelShape::wide, Semiring::scaled);
    const auto matrix = Panels<Real>::view(transitions, copies, {}, layout, context.progress);
    const auto product = kernels.recursion(Semiring::scaled, layout).multiply;

    // Each frame is followed by a second, and the steps go to and fro between the two.
    const Index frames = divide_up(count, lanes);
    const AlignedArray<Real> memory(2 * frames * layout.frame);
    std::fill_n(memory.data(), memory.size(), 0);
    const auto frame_at = [&](Index frame, Index step) {
        return memory.data() + (2 * frame + step % 2) * layout.frame;
    };
    const auto for_each_element = [&](Index step, const auto &visit) {
        for (Index vector = 0; vector < count; ++vector)
            for (Index state = 0; state < states; ++state)
                visit(vectors[vector * states + state],
                      frame_at(vector / lanes, step)[state * lanes + vector % lanes]);
    };
    for_each_element(0, [](double given, Real &held) { held = static_cast<Real>(given); });

    // A large matrix is shared out by panels, step by step; a small one takes many steps a task.
    const Index step_work = states * states * lanes;
    const Index panels = layout.pitch / layout.panel_width;
    const Index slices = std::clamp<Index>(step_work / task_work, 1, std::min<Index>(panels, 64));
    const Index stride = slices > 1 ? 1 : std::max<Index>(task_work / step_work, 1);
    for (Index first = 0; first < steps; first += stride) {
        context.pool.run(frames * slices, context.progress, [&](Index task) {
            const auto [frame, slice] = std::div(task, slices);
            context.progress.poll();
            const FlushToZero flush;
            for (Index step = first; step < std::min(first + stride, steps); ++step)
                product(matrix, frame_at(frame, step), frame_at(frame, step + 1),
                        panels * slice / slices, panels * (slice + 1) / slices);
        });
    }
    for_each_element(steps, [](double &result, Real held) { result = held; });
}

} // namespace markov::cpu
