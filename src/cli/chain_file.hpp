// The one way in which commands load a chain.
#pragma once

#include "cli/library.hpp"
#include "cli/state_names.hpp"

namespace markov::cli {

struct NamedChain {
    /// It keeps its engine alive.
    Chain handle;
    StateNames names;
    markov_chain_info info;

    const markov_chain *get() const { return handle.get(); }
};

/// Says in notices what it mended.
NamedChain load_chain(const Arguments &arguments);

markov_chain_info describe(const Chain &chain);

/// `--tolerance` and `--max-steps`, for a call that may iterate.
markov_converge_options converge_options(const Arguments &arguments);

} // namespace markov::cli
