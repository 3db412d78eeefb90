// The semiring product of a frame with a matrix, in each kernel shape.
#pragma once

#include "backend/cpu/simd/diagonals.hpp"

namespace markov::cpu::HWY_NAMESPACE {

/// output[s][v] = the sum, over k from `begin` to `end`, of scalars[k][s] (x) vectors[k][v]; in
/// registers throughout. With `resume` it adds to what `output` holds. A whole sum has at least
/// one term, and is never resumed. Row is the vectors from one k, or one s, to the next.
template <class S, int Scalars, int Vectors, bool IsWhole = false, int Row = Vectors,
          class Real = typename S::Real>
HWY_INLINE void register_product(const Real *scalars, const Real *vectors, Offset begin, Offset end,
                                 bool resume, Real *output) {
    static_assert(!IsWhole || S::kind != Semiring::logarithmic);
    constexpr int count = Scalars * Vectors;
    const auto for_each_term = [&](const auto &use) HWY_ATTR {
        for (Offset k = begin; k < end; ++k) {
            // One lane's product waits for the matrix, which the processor fetches too late.
            if constexpr (Scalars == 1 && Vectors > 1)
                for (Offset line = 0; line < Vectors * lanes<Real>; line += 64 / sizeof(Real))
                    __builtin_prefetch(vectors + (k + 16) * Vectors * lanes<Real> + line);
#pragma GCC unroll 8
            for (int n = 0; n < count; ++n)
                use(n, splat(scalars[k * Scalars + n / Vectors]),
                    load(vectors + (k * Row + n % Vectors) * lanes<Real>));
        }
    };
    Vector<Real> sums[count];
#pragma GCC unroll 8
    for (int n = 0; n < count; ++n)
        sums[n] = IsWhole  ? S::times(splat(scalars[begin * Scalars + n / Vectors]),
                                      load(vectors + (begin * Row + n % Vectors) * lanes<Real>))
                  : resume ? load(output + n * lanes<Real>)
                           : S::zero();
    begin += IsWhole ? 1 : 0;
    for_each_term([&](int n, auto a, auto b) { sums[n] = S::times_plus(a, b, sums[n]); });
    if constexpr (S::kind == Semiring::logarithmic) {
        Vector<Real> shares[count];
        for (auto &share : shares)
            share = splat<Real>(0);
        for_each_term([&](int n, auto a, auto b) {
            shares[n] += exp_or_zero<Real>(a + b - finite<Real>(sums[n]));
        });
        for (int n = 0; n < count; ++n)
            sums[n] += log_of<Real>(shares[n]);
    }
#pragma GCC unroll 8
    for (int n = 0; n < count; ++n)
        store(sums[n], output + (n / Vectors * Row + n % Vectors) * lanes<Real>);
}

/// A frame that a recursion works on where it lies.
template <class Real>
struct FrameInPlace {
    explicit FrameInPlace(Real *frame) : values(frame) {}
    void save(Real *) const {}

    Real *values;
};

/// A copy of a frame, which the compiler can keep in registers because nothing aliases it.
template <class Real, int Rows>
struct LocalFrame {
    HWY_INLINE explicit LocalFrame(const Real *frame) { copy(frame, values); }
    HWY_INLINE void save(Real *frame) const { copy(values, frame); }

    static HWY_INLINE void copy(const Real *from, Real *to) {
        for (Offset at = 0; at < Rows * width<Real>; at += lanes<Real>)
            store(load(from + at), to + at);
    }

    HWY_ALIGN Real values[Rows * width<Real>];
};

/// Any number of states. Panels are PanelSize columns across lanes, or vectors across states.
template <Across Way, int PanelSize>
struct Blocked {
    static constexpr Across across = Way;
    /// The vectors in a row of a frame.
    static constexpr int vectors = Way == Across::lanes ? 2 : 1;
    /// How many of them go through a step together.
    static constexpr int together = vectors;
    template <class Real>
    using Frame = FrameInPlace<Real>;

    template <class Real>
    static HWY_INLINE Offset rows(const MatrixView<Real> &matrix) {
        return Way == Across::lanes ? matrix.layout.pitch : matrix.layout.pitch / lanes<Real>;
    }

    template <class S, class Real>
    static void multiply_panels(const MatrixView<Real> &matrix, const Real *input, Real *output,
                                Offset first_panel, Offset end_panel) {
        const Layout layout = matrix.layout;
        for (Offset top = 0; top < layout.pitch; top += layout.depth)
            for (Offset panel = first_panel; panel < end_panel; ++panel) {
                const Real *weights = matrix.panels + panel * layout.pitch * layout.panel_width;
                const Offset begin = HWY_MAX(matrix.row_ranges[2 * panel], top);
                const Offset end = HWY_MIN(matrix.row_ranges[2 * panel + 1], top + layout.depth);
                if constexpr (Way == Across::lanes)
                    register_product<S, PanelSize, 2>(weights, input, begin, end, top > 0,
                                                      output + panel * PanelSize * width<Real>);
                else
                    register_product<S, 1, PanelSize>(input, weights, begin, end, top > 0,
                                                      output + panel * PanelSize * lanes<Real>);
            }
    }

    template <class S, class Real>
    static HWY_INLINE void multiply(const MatrixView<Real> &matrix, const Real *input,
                                    Real *output) {
        if (Way == Across::states && matrix.diagonals.count > 0)
            multiply_diagonals<S>(matrix, input, output);
        else if (matrix.delegate.multiply != nullptr)
            matrix.delegate.multiply(matrix.delegate.self, input, output);
        else
            multiply_panels<S>(matrix, input, output, 0, rows(matrix) / PanelSize);
    }
};

constexpr int narrow_panel_width(int pitch) {
    return pitch % 4 == 0 ? 4 : pitch % 3 == 0 ? 3 : 2;
}

/// Across lanes, with a constant number of states, so that every loop unrolls.
template <int Pitch>
struct Narrow {
    static constexpr Across across = Across::lanes;
    static constexpr int vectors = 2;
    /// Half of a small frame stays in the registers for a whole step.
    static constexpr int together = Pitch <= 4 ? 1 : 2;
    template <class Real>
    using Frame = LocalFrame<Real, Pitch>;

    template <class Real>
    static constexpr Offset rows(const MatrixView<Real> &) {
        return Pitch;
    }

    template <class S, class Real>
    static constexpr PanelProduct<Real> multiply_panels = nullptr;

    template <class S, class Real>
    static HWY_INLINE void multiply(const MatrixView<Real> &matrix, const Real *input,
                                    Real *output) {
        constexpr int panel_width = narrow_panel_width(Pitch);
        for (Offset column = 0; column < Pitch; column += panel_width)
            register_product<S, panel_width, together, true, 2>(matrix.panels + column * Pitch,
                                                                input, 0, Pitch, false,
                                                                output + column * width<Real>);
    }
};

} // namespace markov::cpu::HWY_NAMESPACE
