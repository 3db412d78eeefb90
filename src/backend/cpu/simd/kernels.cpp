// Compiled once for each instruction set, which MARKOV_INSTRUCTION_SET names.
#include "backend/cpu/densities/categorical.hpp"
#include "backend/cpu/densities/diagonal_gaussian.hpp"
#include "backend/cpu/densities/full_gaussian.hpp"
#include "backend/cpu/densities/mixture.hpp"
#include "backend/cpu/densities/multinomial.hpp"
#include "backend/cpu/densities/poisson.hpp"
#include "backend/cpu/densities/regression.hpp"
#include "backend/cpu/densities/scalar_columns.hpp"
#include "backend/cpu/simd/backtrace.hpp"
#include "backend/cpu/simd/recursion.hpp"
#include "backend/cpu/simd/sparse.hpp"
#include "backend/cpu/simd/transition_counts.hpp"
#include "backend/cpu/simd/transpose.hpp"
#include "backend/cpu/simd/varying.hpp"

#ifdef MARKOV_HIGHWAY_TARGET
static_assert(HWY_TARGET == MARKOV_HIGHWAY_TARGET, "the flags chose another Highway target");
#endif

namespace markov::cpu::HWY_NAMESPACE {
namespace {

constexpr int panel_size = 4;
using AcrossLanes = Blocked<Across::lanes, panel_size>;
using AcrossStates = Blocked<Across::states, panel_size>;
/// For few states; and for logarithms, whose terms cost enough to skip as many as can be.
using AcrossFewStates = Blocked<Across::states, 1>;

constexpr int narrow_pitch(int states) {
    return states <= 4 ? HWY_MAX(states, 2) : states <= 6 ? 6 : (states + 3) / 4 * 4;
}

template <class Real>
Layout layout(int states, Across across, bool is_narrow, bool is_wide, Semiring semiring) {
    const bool is_logarithmic = semiring == Semiring::logarithmic;
    Layout result{};
    result.across = across;
    result.is_narrow = is_narrow && across == Across::lanes && !is_logarithmic;
    result.vector = lanes<Real>;
    result.panel_width = panel_size;
    if (across == Across::states)
        result.panel_width =
            lanes<Real> * (is_logarithmic || states <= 3 * lanes<Real> ? 1 : panel_size);
    if (result.is_narrow)
        result.panel_width = narrow_panel_width(narrow_pitch(states));
    result.pitch = result.is_narrow ? narrow_pitch(states)
                                    : (states + result.panel_width - 1) / result.panel_width *
                                          result.panel_width;
    constexpr int cached_bytes = 16384;
    result.depth = is_wide && across == Across::lanes && !is_logarithmic
                       ? static_cast<int>(cached_bytes / (width<Real> * sizeof(Real)))
                       : result.pitch;
    // An odd number of rows keeps one state's successive steps out of the same cache set.
    result.frame = across == Across::lanes ? (result.pitch | 1) * width<Real> : result.pitch;
    return result;
}

template <class Family, class Real>
constexpr DensityKernels<Real> kernels_of{Family::log_densities, Family::accumulate};

template <class Real>
DensityKernels<Real> density(Density kind) {
    switch (kind) {
    case Density::diagonal_mixture:
        return kernels_of<MixtureDensity<Real, DiagonalGaussianDensity<Real>>, Real>;
    case Density::full_mixture:
        return kernels_of<MixtureDensity<Real, FullGaussianDensity<Real>>, Real>;
    case Density::multinomial:
        return kernels_of<MultinomialDensity<Real>, Real>;
    case Density::regression:
        return kernels_of<RegressionDensity<Real>, Real>;
    case Density::categorical:
        return kernels_of<CategoricalDensity<Real>, Real>;
    case Density::poisson:
        return kernels_of<PoissonDensity<Real>, Real>;
    case Density::diagonal_gaussian:
        return kernels_of<DiagonalGaussianDensity<Real>, Real>;
    case Density::full_gaussian:
        return kernels_of<FullGaussianDensity<Real>, Real>;
    case Density::scalar_columns:
        return kernels_of<ScalarColumnsDensity<Real>, Real>;
    default:
        return {};
    }
}

template <class S, class Shape, class Real = typename S::Real>
RecursionKernels<Real> recursion_in() {
    RecursionKernels<Real> kernels{
        relate<S>, forward<S, Shape>, score<S>, Shape::template multiply_panels<S, Real>,
        nullptr,   nullptr,           nullptr};
    if constexpr (S::kind != Semiring::max_plus)
        kernels.backward = backward<S, Shape>;
    if constexpr (S::kind == Semiring::scaled)
        kernels.count_transitions = count_scaled<Real>;
    if constexpr (S::kind == Semiring::logarithmic)
        kernels.count_transitions = count_logarithmic<Real>;
    return kernels;
}

template <class S, int Pitch = 2, class Real = typename S::Real>
RecursionKernels<Real> narrow_recursion(int pitch) {
    if constexpr (Pitch < 16)
        if (pitch > Pitch)
            return narrow_recursion<S, narrow_pitch(Pitch + 1)>(pitch);
    auto kernels = recursion_in<S, Narrow<Pitch>>();
    if constexpr (S::kind == Semiring::max_plus && Pitch <= most_backtrace_states)
        kernels.backtrace = backtrace<Pitch, Real>;
    return kernels;
}

template <class S, class Real = typename S::Real>
RecursionKernels<Real> recursion_for(const Layout &layout) {
    if constexpr (S::kind != Semiring::logarithmic) {
        if (layout.is_narrow)
            return narrow_recursion<S>(layout.pitch);
        if (layout.across == Across::states && layout.panel_width > lanes<Real>)
            return recursion_in<S, AcrossStates>();
    }
    return layout.across == Across::lanes ? recursion_in<S, AcrossLanes>()
                                          : recursion_in<S, AcrossFewStates>();
}

template <class Real>
RecursionKernels<Real> recursion(Semiring semiring, const Layout &layout) {
    if constexpr (sizeof(Real) == sizeof(double))
        if (semiring == Semiring::logarithmic)
            return recursion_for<Logarithmic<Real>>(layout);
    return semiring == Semiring::max_plus ? recursion_for<MaxPlus<Real>>(layout)
                                          : recursion_for<Scaled<Real>>(layout);
}

void take_logarithms(double *values, Offset count) {
    for (Offset at = 0; at < count; at += lanes<double>)
        store(log_of<double>(load(values + at)), values + at);
}

template <class Real>
constexpr Kernels<Real> kernels{width<Real>,     layout<Real>,           density<Real>,
                                recursion<Real>, transpose<true, Real>,  transpose<false, Real>,
                                take_logarithms, varying::kernels<Real>, sparse<Real>};

} // namespace
} // namespace markov::cpu::HWY_NAMESPACE

const markov::cpu::InstructionSet markov::cpu::HWY_CONCAT(MARKOV_INSTRUCTION_SET, _kernels){
    HWY_STR(MARKOV_INSTRUCTION_SET), HWY_NAMESPACE::kernels<double>, HWY_NAMESPACE::kernels<float>};
