// The activations of one value, in plain float64.
#pragma once

#include "model/layers.hpp"

namespace markov {

inline double activated(const Activation &activation, double x) {
    if (activation.kind == Activation::Kind::rectifier)
        return x > 0 ? x : activation.slope * x;
    return activation.kind == Activation::Kind::tanh ? std::tanh(x) : 1 / (1 + std::exp(-x));
}

inline double derivative_at_output(const Activation &activation, double y) {
    if (activation.kind == Activation::Kind::rectifier)
        return y > 0 ? 1 : activation.slope;
    return activation.kind == Activation::Kind::tanh ? 1 - y * y : y * (1 - y);
}

} // namespace markov
