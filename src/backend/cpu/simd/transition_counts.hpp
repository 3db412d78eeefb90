// The expected transitions: a sum of outer products over the items of some tiles.
#pragma once

#include "backend/cpu/simd/semirings.hpp"

namespace markov::cpu::HWY_NAMESPACE {

/// Adds filtered x ratios for Side x Side pairs of states, which begin at `from` and `to`.
template <int Side, class Real>
HWY_INLINE void count_square(const Tiles &tiles, const Real *filtered, const Real *ratios,
                             Offset from, Offset to, double *counts) {
    // A square that overhangs the last state repeats it, and those sums are dropped.
    Offset rows[Side];
    Offset columns[Side];
    for (int n = 0; n < Side; ++n) {
        rows[n] = HWY_MIN(from + n, tiles.states - 1) * width<Real>;
        columns[n] = HWY_MIN(to + n, tiles.states - 1) * width<Real>;
    }
    Vector<Real> sums[Side * Side];
    for (auto &sum : sums)
        sum = splat<Real>(0);
    for (Offset tile = 0; tile < tiles.count; ++tile)
        for (Offset half = 0; half < width<Real>; half += lanes<Real>) {
            const Offset at = tile * tiles.stride + half;
#pragma GCC unroll 9
            for (int n = 0; n < Side * Side; ++n)
                sums[n] = hn::MulAdd(load(filtered + at + rows[n / Side]),
                                     load(ratios + at + columns[n % Side]), sums[n]);
        }
#pragma GCC unroll 9
    for (int n = 0; n < Side * Side; ++n)
        if (from + n / Side < tiles.states && to + n % Side < tiles.states)
            counts[(from + n / Side) * tiles.states + to + n % Side] += sum_of<Real>(sums[n]);
}

template <int Side, class Real>
void count_squares(const Tiles &tiles, const Real *filtered, const Real *ratios, double *counts) {
    for (Offset from = 0; from < tiles.states; from += Side)
        for (Offset to = 0; to < tiles.states; to += Side)
            count_square<Side>(tiles, filtered, ratios, from, to, counts);
}

template <class Real>
void count_scaled(const Tiles &tiles, const Real *filtered, const Real *ratios, const Real *,
                  double *counts) {
    if (tiles.states == 3 || tiles.states > 4)
        count_squares<3>(tiles, filtered, ratios, counts);
    else
        count_squares<2>(tiles, filtered, ratios, counts);
}

/// The count for one pair of states, from their rows of the first tile. Only the logarithmic
/// semiring reads the transition's weight.
template <Semiring Kind, class Real>
HWY_INLINE double count_pair(const Tiles &tiles, const Real *from, const Real *to, Real weight) {
    auto sum = splat<Real>(0);
    for (Offset tile = 0; tile < tiles.count; ++tile)
        for (Offset half = 0; half < width<Real>; half += lanes<Real>) {
            const Offset at = tile * tiles.stride + half;
            if constexpr (Kind == Semiring::scaled) {
                sum = hn::MulAdd(load(from + at), load(to + at), sum);
            } else {
                // Only the rounding of huge logarithms can take a probability's above zero.
                const auto term = load(from + at) + load(to + at) + splat(weight);
                sum += sparse_exp<Real>(hn::Min(term, splat<Real>(0)));
            }
        }
    return sum_of<Real>(sum);
}

template <class Real>
void count_logarithmic(const Tiles &tiles, const Real *filtered, const Real *ratios,
                       const Real *matrix, double *counts) {
    for (Offset pair = 0; pair < Offset{tiles.states} * tiles.states; ++pair)
        if (matrix[pair] != -unbounded<Real>)
            counts[pair] += count_pair<Semiring::logarithmic>(
                tiles, filtered + pair / tiles.states * width<Real>,
                ratios + pair % tiles.states * width<Real>, matrix[pair]);
}

} // namespace markov::cpu::HWY_NAMESPACE
