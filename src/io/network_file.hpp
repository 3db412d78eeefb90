// The model file of the kind "network". docs/model-file.md describes it.
#pragma once

#include "model/network.hpp"

namespace markov {

std::string network_to_json(const Network &network);

/// `origin` begins each message.
Network network_from_json(std::string_view source, std::string_view origin);

} // namespace markov
