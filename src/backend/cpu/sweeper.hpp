#pragma once

#include "backend/cpu/kernels.hpp"
#include "backend/lanes/sweep.hpp"

namespace markov::cpu {

/// With fewer lanes than this, each runs faster alone, across states.
constexpr Index fewest_across_lanes(Index width) {
    return width / 4 + 1;
}

template <class Real>
std::unique_ptr<Sweeper> make_sweeper(const Context &context, const Job &job, KernelShape shape,
                                      double reach, const Kernels<Real> &kernels);

} // namespace markov::cpu
