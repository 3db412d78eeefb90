// The product across states with a matrix that has few diagonals.
#pragma once

#include "backend/cpu/simd/semirings.hpp"

namespace markov::cpu::HWY_NAMESPACE {

/// Turns the largest of some logarithms into the logarithm of their sum, given the `count` others.
template <int Vectors>
HWY_INLINE void add_lesser_terms(Vector<double> (&sums)[Vectors], Vector<double> (*others)[Vectors],
                                 Offset count) {
    Vector<double> shares[Vectors];
    for (auto &share : shares)
        share = splat(1.0);
    bool has_shares = false;
    for (Offset term = 0; term < count; ++term) {
        Vector<double> gaps[Vectors];
        auto nearest = splat<double>(negligible);
        for (int v = 0; v < Vectors; ++v) {
            gaps[v] = hn::Max(others[term][v] - finite<double>(sums[v]), splat<double>(negligible));
            nearest = hn::Max(nearest, gaps[v]);
        }
        if (!can_add_to_one<double>(nearest))
            continue;
        has_shares = true;
        normal_exp<double>(gaps);
        for (int v = 0; v < Vectors; ++v)
            shares[v] += gaps[v];
    }
    if (!has_shares)
        return;
    log_from_one(shares);
    for (int v = 0; v < Vectors; ++v)
        sums[v] += shares[v];
}

/// Some vectors of the product, from `column` on.
template <class S, int Vectors, class Real>
HWY_INLINE void multiply_diagonals_at(const Diagonals<Real> &diagonals, const Real *input,
                                      Real *output, Offset column) {
    const Offset count = diagonals.count;
    const auto term = [&](Offset diagonal, int v) HWY_ATTR {
        const Offset at = column + v * lanes<Real>;
        return S::times(hn::LoadU(tag<Real>, input + at + diagonals.offsets[diagonal]),
                        load(diagonals.weights + at * count + diagonal * lanes<Real>));
    };
    Vector<Real> sums[Vectors];
    [[maybe_unused]] Vector<Real> others[most_diagonals][Vectors];
    for (int v = 0; v < Vectors; ++v)
        sums[v] = term(0, v);
    for (Offset diagonal = 1; diagonal < count; ++diagonal)
        for (int v = 0; v < Vectors; ++v) {
            const auto next = term(diagonal, v);
            if constexpr (S::kind == Semiring::logarithmic)
                others[diagonal - 1][v] = hn::Min(sums[v], next);
            sums[v] = S::plus(sums[v], next);
        }
    if constexpr (S::kind == Semiring::logarithmic)
        add_lesser_terms(sums, others, count - 1);
    for (int v = 0; v < Vectors; ++v)
        store(sums[v], output + column + v * lanes<Real>);
}

template <class S, class Real>
HWY_INLINE void multiply_diagonals(const MatrixView<Real> &matrix, const Real *input,
                                   Real *output) {
    const Offset pitch = matrix.layout.pitch;
    Offset column = 0;
    for (; column + 4 * lanes<Real> <= pitch; column += 4 * lanes<Real>)
        multiply_diagonals_at<S, 4>(matrix.diagonals, input, output, column);
    if (column + 2 * lanes<Real> <= pitch) {
        multiply_diagonals_at<S, 2>(matrix.diagonals, input, output, column);
        column += 2 * lanes<Real>;
    }
    if (column < pitch)
        multiply_diagonals_at<S, 1>(matrix.diagonals, input, output, column);
}

} // namespace markov::cpu::HWY_NAMESPACE
