// What each instruction set supplies for transitions that vary in time. As in kernels.hpp, there
// are only plain structs. Frames lie across lanes.
#pragma once

#include <cstdint>

namespace markov::cpu {

template <class Real>
struct BacktraceBlock;
struct Tiles;

/// A Variation and the covariates of some lanes, at one of their steps.
struct VaryingLanes {
    int states;
    /// The states of a frame, padding included.
    int pitch;
    int covariates;
    /// As Variation and Covariates have them. The slopes are null for a choice.
    const double *logarithms;
    const double *slopes;
    const double *centres;
    const double *inputs;
    const double *standards;
    /// For each lane, the rows of step 0 and of its last step, which stands for any later one.
    const std::int64_t *first;
    const std::int64_t *last;
    /// The step whose transitions, to the step after, the next product takes.
    std::int64_t step;
    /// Aligned rows of a tile: 2 * (states + covariates + 1) for each step that is counted at once.
    double *scratch;
};

template <class Real>
struct VaryingKernels {
    /// As Delegates of a VaryingLanes, whose step they move on or back.
    void (*forward)(void *lanes, const Real *input, Real *output);
    void (*backward)(void *lanes, const Real *input, Real *output);
    /// These two take steps from 0. The second adds whole expected counts in either semiring.
    void (*backtrace)(const VaryingLanes &lanes, const BacktraceBlock<Real> &block);
    void (*count)(const VaryingLanes &lanes, const Tiles &tiles, const Real *filtered,
                  const Real *ratios, double *transitions, double *statistics);
};

} // namespace markov::cpu
