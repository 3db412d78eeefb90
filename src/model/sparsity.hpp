// Where the entries of a sparse square matrix lie, in compressed sparse rows.
#pragma once

#include "model/parameters.hpp"

#include <memory>

namespace markov {

/// Kernels count states in 32 bits, and float32 ones hold a state in a float.
inline constexpr Index most_sparse_states = Index{1} << 24;

/// The parameters that make a model's "transitions" sparse.
inline constexpr std::string_view starts_name = "transition_starts";
inline constexpr std::string_view targets_name = "transition_targets";

struct Sparsity {
    /// Each row's first entry, and then the number of entries. No row is empty.
    std::vector<Index> starts;
    /// Each entry's column. They ascend within a row.
    std::vector<std::int32_t> targets;

    Index states() const { return std::ssize(starts) - 1; }
    /// The entry at a place in the matrix, or -1.
    Index find(Index from, Index to) const;
    /// Appends copies of the two vectors.
    void describe(std::vector<Parameter> &parameters) const;
};

/// Checks and copies the two vectors, which may hold whole numbers of any type.
Sparsity read_sparsity(const ArrayView &starts, const ArrayView &targets);

/// Takes both of its parameters from `given`. Null if neither is there.
std::shared_ptr<const Sparsity> take_sparsity(GivenParameters &given);

inline bool is_of_sparsity(std::string_view parameter) {
    return parameter == starts_name || parameter == targets_name;
}

} // namespace markov
