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

/// Calls put(row, column, weight), on this thread, for each possible transition of the matrix in
/// the given form.
template <class Real, class Put>
void for_each_weight(const Transitions &transitions, MatrixForm form, Progress &progress,
                     const Put &put) {
    // The matrix's threads encode a band of rows, since logarithms cost more than all the rest.
    const Index states = transitions.states();
    const Index band_rows = std::min(states, 16 * Workers::block_rows(states));
    // It is put a few columns at a time, which keeps a transposed or panelled target in the cache.
    // The padding keeps its rows from sharing cache sets.
    const Index tile = 8;
    const Index pitch = states + alignment / Index{sizeof(Real)};
    const AlignedArray<Real> band(band_rows * pitch);
    const Real impossible = encode<Real>(0, form.encoding);
    for (Index first = 0; first < states; first += band_rows) {
        progress.poll();
        const Index rows = std::min(band_rows, states - first);
        transitions.workers().for_each_block(rows, states, [&](Index begin, Index end) {
            std::vector<double> probabilities(states);
            for (Index row = begin; row < end; ++row) {
                transitions.read_row(first + row, probabilities.data());
                std::ranges::transform(probabilities, band.data() + row * pitch,
                                       [form](double p) { return encode<Real>(p, form.encoding); });
            }
        });
        for (Index left = 0; left < states; left += tile)
            for (Index row = 0; row < rows; ++row)
                for (Index to = left; to < std::min(left + tile, states); ++to)
                    if (const Real weight = band.data()[row * pitch + to]; weight != impossible)
                        put(form.transposed ? to : first + row, form.transposed ? first + row : to,
                            weight);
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
