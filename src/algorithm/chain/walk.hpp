// From what the caller gives to the moves of a chain.
#pragma once

#include "backend/resident.hpp"
#include "model/jumps.hpp"
#include "model/transitions.hpp"

#include <markov/chain.h>

#include <optional>

namespace markov {

/// What was mended on the way, as markov_chain_info tells it.
struct Repairs {
    Index dangling_states = 0;
    Index normalised_rows = 0;
    double largest_miss = 0;
};

struct Walk {
    /// A dangling state of a sparse chain has one entry, to itself.
    std::unique_ptr<const Resident<Transitions>> links;
    Jumps jumps = {};
    double damping = 1;
    Repairs repairs = {};
};

/// As markov_chain_options.
struct WalkRules {
    Transitions::Reading reading;
    double damping = 1;
    std::optional<ArrayView> restart;
    markov_dangling dangling = MARKOV_DANGLING_AUTO;
    std::span<const std::string> names;
};

Walk walk_from_matrix(const ArrayView &matrix, const WalkRules &rules);

Walk walk_from_rows(const ArrayView &starts, const ArrayView &targets, const ArrayView &values,
                    const WalkRules &rules);

/// As markov_chain_from_edges().
Walk walk_from_edges(Index states, const ArrayView &sources, const ArrayView &targets,
                     const std::optional<ArrayView> &weights, const WalkRules &rules);

} // namespace markov
