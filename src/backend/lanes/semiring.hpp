// The arithmetics that kernels run the one recursion in. Per-instruction-set files include this, so
// it holds no inline code.
#pragma once

namespace markov {

/// A step takes the predicted vector p to u = p (x) e, where e is the densities over their largest;
/// then c = (+) u, the filtered vector is u / c, and the next predicted one is (u (x) A) / c.
enum class Semiring {
    /// Sum-product on probabilities. A lane fails when they can no longer be trusted.
    scaled,
    /// Sum-product on logarithms, in float64: the wide-range path. A lane fails only if impossible.
    logarithmic,
    /// Viterbi.
    max_plus,
};

/// The limits of the scaled semiring, under which a value is zero only if it is exactly zero.
///
/// Whatever is positive in e and u is held at or above about `tiny`. The forward matrix is
/// multiplied by `gain`, and its positive entries are held at or above `least_gained`, so that no
/// product of positive values underflows. A lane fails when c, or a positive predicted probability,
/// is below `floor`. While neither is, the holding moves each by a relative tiny / floor^2 at most.
template <class Real>
struct ScaledLimits;

template <>
struct ScaledLimits<double> {
    static constexpr double floor = 1e-140;
    static constexpr double tiny = 0x1p-999;
    /// log(tiny / 2)
    static constexpr double least_exponent = -693.1;
    static constexpr double gain = 0x1p1000;
    static constexpr double least_gained = 0x1p-4;
};

template <>
struct ScaledLimits<float> {
    static constexpr float floor = 1e-14F;
    static constexpr float tiny = 0x1p-119F;
    static constexpr float least_exponent = -83.1F;
    static constexpr float gain = 0x1p120F;
    static constexpr float least_gained = 0x1p-4F;
};

} // namespace markov
