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
    std::vector<double> row(transitions.states());
    for (Index from = 0; from < transitions.states(); ++from) {
        progress.poll();
        transitions.read_row(from, row.data());
        for (Index to = 0; to < transitions.states(); ++to)
            if (row[to] > 0)
                put(form.transposed ? to : from, form.transposed ? from : to,
                    encode<Real>(row[to], form.encoding));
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
