#pragma once

#include "capi/fit_options.hpp"

namespace markov {

/// Collective, and only rank 0's options count. Reads the file if the fit resumes, and makes sure
/// that it can be written. Other ranks get no checkpoints.
Checkpoints open_checkpoints(const Executor &executor, const markov_fit_options &given,
                             std::span<const Setting> settings, const Data &share, const Hmm &form);

} // namespace markov
