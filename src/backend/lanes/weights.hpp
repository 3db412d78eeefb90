// Probabilities, as each semiring's kernels take them.
#pragma once

#include "backend/lanes/semiring.hpp"
#include "base/progress.hpp"
#include "model/transitions.hpp"

#include <algorithm>

namespace markov {

enum class Encoding {
    plain,
    /// For the scaled forward pass: see ScaledLimits.
    gained,
    logarithm,
};

inline Encoding vector_encoding(Semiring semiring) {
    return semiring == Semiring::scaled ? Encoding::plain : Encoding::logarithm;
}

inline Encoding forward_encoding(Semiring semiring) {
    return semiring == Semiring::scaled ? Encoding::gained : Encoding::logarithm;
}

template <class Real>
Real encode(double probability, Encoding encoding) {
    using Limits = ScaledLimits<Real>;
    if (encoding == Encoding::logarithm)
        return static_cast<Real>(std::log(probability));
    if (encoding == Encoding::gained && probability > 0)
        return std::max(static_cast<Real>(probability * Limits::gain), Limits::least_gained);
    return static_cast<Real>(probability);
}

/// One way to lay a transition matrix before the kernels.
struct MatrixForm {
    Encoding encoding = Encoding::plain;
    bool transposed = false;

    /// Tells apart the copies of one matrix.
    int variant() const { return 2 * static_cast<int>(encoding) + (transposed ? 1 : 0); }
};

/// Calls put(row, column, weight) for each positive entry of the matrix in the given form.
template <class Real, class Put>
void for_each_weight(const Transitions &transitions, MatrixForm form, Progress &progress,
                     const Put &put) {
    // Transposing takes several rows together, so that neighbouring entries are put together.
    const Index states = transitions.states();
    const Index together = form.transposed ? std::min<Index>(states, 16) : 1;
    std::vector<double> rows(together * states);
    for (Index first = 0; first < states; first += together) {
        progress.poll();
        const Index count = std::min(together, states - first);
        for (Index row = 0; row < count; ++row)
            transitions.read_row(first + row, &rows[row * states]);
        for (Index to = 0; to < states; ++to)
            for (Index from = first; from < first + count; ++from)
                if (const double probability = rows[(from - first) * states + to]; probability > 0)
                    put(form.transposed ? to : from, form.transposed ? from : to,
                        encode<Real>(probability, form.encoding));
    }
}

/// The matrix in C order, padded with impossible transitions to `pitch` rows and columns.
template <class Real>
std::vector<Real> padded_matrix(const Transitions &transitions, MatrixForm form, Index pitch,
                                Progress &progress) {
    std::vector<Real> values(pitch * pitch, encode<Real>(0, form.encoding));
    for_each_weight<Real>(transitions, form, progress, [&](Index row, Index column, Real weight) {
        values[row * pitch + column] = weight;
    });
    return values;
}

} // namespace markov
