// The text of a fit's checkpoint, which docs/model-file.md describes.
#pragma once

#include "algorithm/fit/checkpoint.hpp"

namespace markov {

/// The fingerprints of a fit.
struct FitIdentity {
    std::uint64_t options = 0;
    std::uint64_t data = 0;
};

/// A null `checkpoint` stands for a fit that has no run to save yet.
std::string checkpoint_to_json(const FitIdentity &identity, const Checkpoint *checkpoint);

/// Any fault, which includes another identity or a model unlike `form`, is MARKOV_ERROR_FORMAT,
/// with a message that begins with `origin`.
std::optional<Checkpoint> checkpoint_from_json(std::string_view source, std::string_view origin,
                                               const FitIdentity &identity, const Hmm &form);

} // namespace markov
