// What the calls on a chain have in common.
#pragma once

#include "algorithm/chain/chain.hpp"
#include "algorithm/chain/solve.hpp"
#include "capi/arguments.hpp"

namespace markov {

/// The vectors in `start`: itself, or its rows.
Index count_vectors(const ArrayView &start, Index states);

/// Refuses an output of another shape, or of a type that cannot hold all the whole `numbers`.
void require_fit(const ArrayView &output, const Shape &shape, std::span<const double> numbers);

/// Refuses a table of answers, named by `what`, that the machine cannot hold with its working
/// copies. The system would otherwise grant each copy, and end the process when they fill.
void require_room_for_table(Index rows, Index columns, std::string_view what,
                            std::string_view advice);

/// Refuses an element that is no state.
std::vector<Index> read_states(const ArrayView &list, Index states);

/// Reads the rows that `output` will receive. One state may come to hold a row's whole total.
std::vector<double> read_weights(const ArrayView &start, const ArrayView &output);
/// The same, into the caller's memory.
void read_weights(const ArrayView &start, const ArrayView &output, std::span<double> weights,
                  const Workers &workers);

/// Fills the rows of a real_matrix_output().
void write_weights(std::span<const double> weights, const ArrayView &output,
                   const Workers &workers);

ConvergeRules read_rules(const markov_converge_options &options);

/// Elimination runs on the host, and so is no reason to start a device.
Workload workload_of(const Chain &chain, const ConvergeRules &rules);

markov_converge_report converge_report_of(const Convergence &convergence, bool is_periodic);

} // namespace markov
