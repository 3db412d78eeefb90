#include "backend/backend.hpp"

#include <algorithm>

namespace markov {

KernelShape choose_shape(Index states, const Tuning &tuning) {
    const KernelShape least = states <= most_narrow_states   ? KernelShape::narrow
                              : states <= most_medium_states ? KernelShape::medium
                                                             : KernelShape::wide;
    if (tuning.shape && *tuning.shape < least)
        fail(MARKOV_ERROR_UNSUPPORTED, "the forced shape cannot hold ", states, " states");
    return tuning.shape.value_or(least);
}

void Statistics::add(const Statistics &other) {
    std::ranges::transform(values_, other.values_, values_.begin(), std::plus());
}

bool memory_suits_float32(const Transitions &transitions, Index steps) {
    // A step can add a bias of a few times 1e-7, and the promise is 1e-4.
    constexpr Index longest_memory = 200;
    return steps <= longest_memory || transitions.relaxation_time() <= longest_memory;
}

} // namespace markov
