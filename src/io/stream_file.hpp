// The text of a saved stream, which docs/model-file.md describes.
#pragma once

#include "algorithm/predict/stream.hpp"

namespace markov {

/// Tells one model from another by accident, not against an adversary.
std::string model_fingerprint(const Hmm &model);

std::string stream_to_json(const StreamState &state, std::string_view fingerprint);

/// Any fault is MARKOV_ERROR_FORMAT, with a message that begins with `origin`.
Stream stream_from_json(std::string_view source, std::string_view origin,
                        const Resident<Hmm> &model);

} // namespace markov
