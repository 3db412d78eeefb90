// The layers and losses of a network, and their names.
#pragma once

#include "base/numbers.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace markov {

struct Activation {
    enum class Kind { rectifier, tanh, logistic };

    Kind kind = Kind::rectifier;
    /// A rectifier's, below 0. It is from 0 to 1.
    double slope = 0;
};

struct Layer {
    enum class Kind { dense, recurrent, batch_norm, layer_norm, activation };

    Kind kind = Kind::dense;
    Index inputs = 0;
    Index outputs = 0;
    /// Of an activation or a recurrent layer.
    Activation activation = {};
    /// Of a normalisation.
    double epsilon = 0;
    /// As it is written in a list, with any default left out.
    std::string text = {};
};

inline constexpr double default_epsilon = 1e-5;

/// Reads a list such as "dense:256,relu,dense:10".
std::vector<Layer> parse_layers(std::string_view list, Index inputs);

enum class Loss { cross_entropy, squared_error };

/// Empty means cross_entropy.
Loss parse_loss(std::string_view name);
std::string_view loss_name(Loss loss);

} // namespace markov
