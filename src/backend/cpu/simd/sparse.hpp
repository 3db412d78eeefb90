// The product with a sparse matrix, and its expected transitions.
#pragma once

#include "backend/cpu/simd/diagonals.hpp"
#include "backend/cpu/simd/transition_counts.hpp"

namespace markov::cpu::HWY_NAMESPACE {

template <class Real>
HWY_INLINE Vector<Real> gather(const Real *values, const std::int32_t *indices) {
    const auto narrow = hn::LoadU(hn::Rebind<std::int32_t, hn::ScalableTag<Real>>(), indices);
    if constexpr (sizeof(Real) == sizeof(std::int32_t))
        return hn::GatherIndex(tag<Real>, values, narrow);
    else
        return hn::GatherIndex(tag<Real>, values, hn::PromoteTo(tag<std::int64_t>, narrow));
}

/// A Delegate's product, whose `self` is the SparseMatrix of the transpose.
template <class S, Across Way, class Real = typename S::Real>
void multiply_sparse(void *self, const Real *input, Real *output) {
    const SparseMatrix<Real> matrix = *static_cast<const SparseMatrix<Real> *>(self);
    constexpr int vectors = Way == Across::lanes ? 2 : 1;
    const auto product = [&](Offset term, int v) HWY_ATTR {
        if constexpr (Way == Across::lanes)
            return S::times(splat(matrix.weights[term]),
                            load(input + matrix.columns[term] * width<Real> + v * lanes<Real>));
        else
            return S::times(hn::LoadU(tag<Real>, matrix.weights + term * lanes<Real>),
                            gather(input, matrix.columns + term * lanes<Real>));
    };
    // Logarithms are added a batch at a time, over the largest so far.
    constexpr Offset batch = 16;
    [[maybe_unused]] Vector<Real> others[batch][vectors];
    for (Offset slice = 0; slice < matrix.slices; ++slice) {
        Vector<Real> sums[vectors];
        for (auto &sum : sums)
            sum = S::zero();
        const Offset end = matrix.starts[slice + 1];
        [[maybe_unused]] Offset waiting = 0;
        for (Offset term = matrix.starts[slice]; term < end; ++term) {
            for (int v = 0; v < vectors; ++v) {
                const auto next = product(term, v);
                if constexpr (S::kind == Semiring::logarithmic)
                    others[waiting][v] = hn::Min(sums[v], next);
                sums[v] = S::plus(sums[v], next);
            }
            if constexpr (S::kind == Semiring::logarithmic)
                if (++waiting == batch || term + 1 == end) {
                    add_lesser_terms(sums, others, waiting);
                    waiting = 0;
                }
        }
        for (int v = 0; v < vectors; ++v)
            store(sums[v], output + (slice * vectors + v) * lanes<Real>);
    }
}

template <class S, class Real = typename S::Real>
void count_sparse(const Tiles &tiles, const Real *filtered, const Real *ratios,
                  const SparseMatrix<Real> &rows, double *counts) {
    for (Offset from = 0; from < tiles.states; ++from)
        for (Offset entry = rows.starts[from]; entry < rows.starts[from + 1]; ++entry)
            counts[entry] += count_pair<S::kind>(tiles, filtered + from * width<Real>,
                                                 ratios + rows.columns[entry] * width<Real>,
                                                 rows.weights[entry]);
}

template <class S, class Real = typename S::Real>
SparseKernels<Real> sparse_in(Across across) {
    SparseKernels<Real> kernels{across == Across::lanes ? multiply_sparse<S, Across::lanes>
                                                        : multiply_sparse<S, Across::states>,
                                nullptr};
    if constexpr (S::kind != Semiring::max_plus)
        kernels.count_transitions = count_sparse<S>;
    return kernels;
}

template <class Real>
SparseKernels<Real> sparse(Semiring semiring, Across across) {
    if constexpr (sizeof(Real) == sizeof(double))
        if (semiring == Semiring::logarithmic)
            return sparse_in<Logarithmic<Real>>(across);
    return semiring == Semiring::max_plus ? sparse_in<MaxPlus<Real>>(across)
                                          : sparse_in<Scaled<Real>>(across);
}

} // namespace markov::cpu::HWY_NAMESPACE
