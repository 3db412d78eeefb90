#pragma once

#include "backend/lanes/weights.hpp"

namespace markov::cpu {

/// The transitions into each state, for the backtrace.
template <class Real>
struct Arrivals {
    Arrivals(const Transitions &transitions, Progress &progress)
        : matrix(padded_matrix<Real>(transitions, {Encoding::logarithm, true}, transitions.states(),
                                     progress)),
          sure_stays(transitions.states()) {
        const Index states = transitions.states();
        for (Index to = 0; to < states; ++to) {
            const Real *row = &matrix[to * states];
            auto best_move = static_cast<Real>(-infinity);
            for (Index from = 0; from < states; ++from)
                if (from != to)
                    best_move = std::max(best_move, row[from]);
            // The allowance is far more than the rounding of this difference and of the sums.
            constexpr Real allowance = 0x1p-8;
            sure_stays[to] =
                row[to] > -infinity ? best_move - row[to] + allowance : static_cast<Real>(infinity);
        }
    }

    /// Log-probabilities, to x from.
    std::vector<Real> matrix;
    /// Filtered values are at most zero, so a state whose value is above this is its own best
    /// predecessor, whatever the others' are. Most steps of most paths need no search.
    std::vector<Real> sure_stays;
};

} // namespace markov::cpu
