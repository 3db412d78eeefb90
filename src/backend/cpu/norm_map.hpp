// From the sums over a row or a channel to the map that normalises it. The functions are static, so
// that the linker cannot merge the copies that are compiled for different instruction sets.
#pragma once

namespace markov::cpu {

/// Over `count` values x, and the derivatives g by what they become.
struct NormSums {
    double count;
    double pivot;
    /// Of x - pivot and its square.
    double deviations;
    double squares;
    /// Of g and g (x - pivot).
    double gradients;
    double products;
};

struct NormMoments {
    /// The mean less the pivot.
    double offset;
    double variance;
};

/// Forward, x becomes (x - centre) factor + addend.
/// Backward, g becomes (g - gradient_centre + (x - centre) slope + addend) factor.
/// The addend holds the bits of the means that the centres cannot.
template <class Value>
struct NormMap {
    Value centre;
    Value factor;
    Value addend;
    Value gradient_centre;
    Value slope;
};

static inline NormMoments moments_of(const NormSums &sums) {
    const double share = 1 / sums.count;
    const double offset = sums.deviations * share;
    const double variance = sums.squares * share - offset * offset;
    // Dividing by an infinite spread would hide the overflow.
    if (__builtin_isinf(variance))
        return {offset, __builtin_nan("")};
    return {offset, variance < 0 ? 0 : variance};
}

/// Whether the pivot is such an outlier that the variance has lost digits. The sums are then taken
/// again about the mean.
static inline bool needs_new_pivot(const NormMoments &moments) {
    return moments.offset * moments.offset > 256 * moments.variance;
}

static inline double inverse_spread(const NormMoments &moments, double epsilon) {
    return 1 / __builtin_sqrt(moments.variance + epsilon);
}

/// The sum of g (x - mean).
static inline double centred_products(const NormSums &sums, double offset) {
    return sums.products - offset * sums.gradients;
}

template <class Real>
static NormMap<Real> forward_map(double pivot, double offset, double factor, double shift) {
    const auto centre = static_cast<Real>(pivot + offset);
    return {centre, static_cast<Real>(factor),
            static_cast<Real>(shift - (pivot - centre + offset) * factor), 0, 0};
}

/// For moments that depend on x. `inverse` is their inverse_spread().
template <class Real>
static NormMap<Real> backward_map(const NormSums &sums, double offset, double inverse,
                                  double scale) {
    const double mean = sums.gradients / sums.count;
    const double slope = -centred_products(sums, offset) / sums.count * inverse * inverse;
    const auto centre = static_cast<Real>(sums.pivot + offset);
    const auto gradient_centre = static_cast<Real>(mean);
    return {centre, static_cast<Real>(scale * inverse),
            static_cast<Real>(gradient_centre - mean - (sums.pivot - centre + offset) * slope),
            gradient_centre, static_cast<Real>(slope)};
}

} // namespace markov::cpu
