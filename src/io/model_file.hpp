// The text of a model file, which docs/model-file.md describes.
#pragma once

#include "model/hmm.hpp"

namespace markov {

std::string model_to_json(const Hmm &model);

/// Any fault is MARKOV_ERROR_FORMAT, with a message that begins with `origin`.
Hmm model_from_json(std::string_view source, std::string_view origin, const Workers &workers);

} // namespace markov
