// Inference from a whole table of log-densities. A network fills one, and so does the host where
// there are scattered gaps in many columns: fused kernels need parameters for each pattern of
// missing values, and nearly every row then has its own.
#pragma once

#include "backend/backend.hpp"

namespace markov {

/// Whether the emission is a network, or those parameters would take far more memory than the
/// table.
bool needs_table(const Context &context, const Job &job);

Outcome infer_from_table(const Context &context, const Job &job);

/// The same chain, with the family "log_likelihood".
Hmm with_supplied_densities(const Hmm &model);

/// Rules out in `table` what is known of `data`, and borrows it as such a model's observations.
Resident<Data> as_supplied_data(const Context &context, std::span<double> table, const Data &data,
                                Index states);

} // namespace markov
