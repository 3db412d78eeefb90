// What each instruction set gives networks and normalisations. No array need be aligned.
#pragma once

#include "backend/cpu/norm_map.hpp"

#include <cstdint>

namespace markov::cpu {

/// As an Activation.
struct Curve {
    enum class Kind { rectifier, tanh, logistic };

    Kind kind;
    double slope;
};

/// Some rows and columns of a normalisation's arrays.
template <class Real>
struct Patch {
    const Real *input;
    /// The output or, going backward, the gradient.
    Real *target;
    bool is_backward;
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t stride;
};

/// A patch's columns lie in runs, each with its own place in the arrays that go with the patch.
struct Runs {
    std::int64_t length;
    /// The columns of the first run that lie before the patch.
    std::int64_t skipped;
};

/// A layer normalisation.
template <class Real>
struct RowNorm {
    double epsilon;
    const Real *scale;
    const Real *shift;
    /// Going backward, the derivatives are added to these unless they are null.
    double *scale_gradient;
    double *shift_gradient;
};

/// As the arguments of Calculator::compare().
template <class Real>
struct Comparison {
    std::int64_t rows;
    std::int64_t columns;
    bool has_classes;
    double weight;
    const Real *outputs;
    const Real *targets;
    Real *losses;
    Real *gradient;
};

/// As a Descent, whose optimiser shows in which memories are null.
template <class Real>
struct DescentStep {
    double rate;
    double momentum;
    double decay;
    double epsilon;
    Real *mean;
    Real *mean_square;
};

template <class Real>
struct LayerKernels {
    void (*activate)(Curve curve, std::int64_t count, const Real *input, Real *output);
    void (*activate_backward)(Curve curve, std::int64_t count, const Real *output, Real *gradient);
    /// Adds to each run's sums. They are the last four of a NormSums, or going forward the first
    /// two of those, and lie `pitch` apart.
    void (*sum_runs)(const Patch<Real> &patch, Runs runs, const double *pivots, double *sums,
                     std::int64_t pitch);
    void (*map_runs)(const Patch<Real> &patch, Runs runs, const NormMap<const Real *> &maps);
    void (*normalise_rows)(const Patch<Real> &patch, const RowNorm<Real> &norm);
    void (*cross_entropy)(const Comparison<Real> &comparison);
    void (*squared_error)(const Comparison<Real> &comparison);
    void (*descend)(const DescentStep<Real> &step, std::int64_t count, const Real *gradient,
                    Real *parameters);
};

struct NetworkKernels {
    LayerKernels<double> float64;
    LayerKernels<float> float32;

    static const NetworkKernels baseline, avx2, avx512;
};

} // namespace markov::cpu
