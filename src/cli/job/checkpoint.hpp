// The files that a fit writes.
#pragma once

#include "cli/arguments.hpp"

namespace markov::cli {

/// Finds the mistakes in -o, --start and the options of checkpoints before the data is read.
void check_fit_outputs(const Arguments &arguments);

/// Where the fit saves its progress, if anywhere. Notices say when that is not what one may expect.
std::optional<std::string> checkpoint_path(const Arguments &arguments);

} // namespace markov::cli
