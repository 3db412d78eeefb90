// Inference from a table of log-densities that the host fills. Fused kernels need parameters for
// each pattern of missing values, and with scattered gaps in many columns nearly every row has its
// own.
#pragma once

#include "backend/backend.hpp"

namespace markov {

/// Whether those parameters would take far more memory than the table.
bool needs_table(const Context &context, const Job &job);

Outcome infer_from_table(const Context &context, const Job &job);

} // namespace markov
