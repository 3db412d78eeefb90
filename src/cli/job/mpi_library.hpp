// MPI, which the tool does not link.
#pragma once

#include <markov/markov.h>

namespace markov::cli {

/// Starts MPI through libmarkov_mpi: $MARKOV_MPI_LIBRARY, or else the one beside libmarkov. The
/// caller owns the result.
markov_executor *world_executor();

/// Gives a notice if this is the first of several processes that a launcher has started.
void point_out_launcher();

} // namespace markov::cli
