// From finite logits to a distribution, in place.
#pragma once

#include "base/special.hpp"

#include <algorithm>
#include <cmath>

namespace markov {

inline void apply_softmax(std::span<double> logits) {
    const double peak = std::ranges::max(logits);
    double total = 0;
    for (double &value : logits)
        total += value = std::exp(value - peak);
    for (double &value : logits)
        value /= total;
}

inline void apply_log_softmax(std::span<double> logits) {
    // The peak comes off first, since a large one would round the logarithm of the sum away.
    const double peak = std::ranges::max(logits);
    for (double &value : logits)
        value -= peak;
    const double log_total = log_sum_exp(logits);
    for (double &value : logits)
        value -= log_total;
}

} // namespace markov
