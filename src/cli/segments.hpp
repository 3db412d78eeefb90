// decode --segments.
#pragma once

#include "cli/inference.hpp"

namespace markov::cli {

/// Writes the most probable path's runs of one state: as CSV, as BED for FASTA, or as JSON.
void write_segments(const Arguments &arguments, Inference &inference);

} // namespace markov::cli
