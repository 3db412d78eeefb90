// Sparse rows as callers bring them: in any order, with repeats, and perhaps empty.
#pragma once

#include "base/workers.hpp"
#include "model/sparsity.hpp"

#include <optional>

namespace markov {

/// Values are finite and not negative.
struct LooseRows {
    std::vector<Index> starts;
    std::vector<std::int32_t> targets;
    std::vector<double> values;

    Index states() const { return std::ssize(starts) - 1; }
};

/// Refuses more states than a sparse chain can number, or than memory can hold.
void require_sparse_chain_states(Index states);

LooseRows read_rows(const ArrayView &starts, const ArrayView &targets, const ArrayView &values,
                    const Workers &workers);

/// If `states` is 0, it is one more than the highest state on an edge.
LooseRows read_edges(Index states, const ArrayView &sources, const ArrayView &targets,
                     const std::optional<ArrayView> &weights, const Workers &workers);

/// Orders each row and adds up its repeats. A row without weight becomes one entry of 1, to itself.
/// Returns each row's earlier total.
std::vector<double> tidy(LooseRows &rows, const Workers &workers);

} // namespace markov
