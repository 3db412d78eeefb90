#pragma once

#include "backend/cpu/band.hpp"
#include "backend/lanes/sparse_rows.hpp"
#include "backend/resident.hpp"

namespace markov::cpu {

/// A sparse transition matrix, packed for the kernels. What its functions return lives as long as
/// the `copies`.
template <class Real>
class SparseCopy {
public:
    SparseCopy(const Transitions &transitions, MatrixForm form, Index rows, Index height)
        : rows_(transitions, form, rows, height), matrix_{rows / height, rows_.starts.data(),
                                                          rows_.columns.data(),
                                                          rows_.weights.data()} {}
    SparseCopy(const SparseCopy &) = delete;
    SparseCopy(SparseCopy &&) noexcept = default;

    /// In compressed sparse rows.
    static const SparseMatrix<Real> *rows(const Transitions &transitions, const Copies &copies,
                                          MatrixForm form) {
        return slices(transitions, copies, form, transitions.states(), 1);
    }

    /// For a recursion, whose products go by diagonals where that pays and else to `kernels`.
    static MatrixView<Real> view(const Transitions &transitions, const Copies &copies,
                                 MatrixForm form, const Layout &layout,
                                 const SparseKernels<Real> &kernels) {
        // Each element of a product is a sum over a row of the transpose.
        form.transposed = !form.transposed;
        const Index height = layout.across == Across::states ? layout.vector : 1;
        MatrixView<Real> matrix{};
        matrix.layout = layout;
        if (layout.across == Across::states) {
            const auto make = [&] {
                return Band<Real>(*rows(transitions, copies, form), layout,
                                  encode<Real>(0, form.encoding));
            };
            const int variant = variant_of(transitions, form, layout.pitch, height);
            matrix.diagonals = copies.get<Band<Real>>(nullptr, variant, make)->diagonals();
        }
        if (matrix.diagonals.count == 0)
            matrix.delegate = {kernels.multiply,
                               const_cast<SparseMatrix<Real> *>(
                                   slices(transitions, copies, form, layout.pitch, height))};
        return matrix;
    }

private:
    static int variant_of(const Transitions &transitions, MatrixForm form, Index rows,
                          Index height) {
        return static_cast<int>((rows - transitions.states()) * 32 + height) * 8 + form.variant();
    }

    static const SparseMatrix<Real> *slices(const Transitions &transitions, const Copies &copies,
                                            MatrixForm form, Index rows, Index height) {
        const auto make = [&] { return SparseCopy(transitions, form, rows, height); };
        return &copies.get<SparseCopy>(nullptr, variant_of(transitions, form, rows, height), make)
                    ->matrix_;
    }

    SparseRows<Real> rows_;
    SparseMatrix<Real> matrix_;
};

} // namespace markov::cpu
