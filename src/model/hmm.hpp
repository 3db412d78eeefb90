#pragma once

#include "model/emission.hpp"
#include "model/transitions.hpp"

namespace markov {

/// Each list is empty, or has a distinct entry for each column or symbol.
struct Names {
    std::vector<std::string> columns;
    std::vector<std::string> symbols;
};

/// A checked hidden Markov model. Its large parts are shared, so copies are cheap.
struct Hmm {
    std::vector<double> initial;
    std::shared_ptr<const Transitions> transitions;
    std::shared_ptr<const Emission> emission;
    Names names;

    Index states() const { return transitions->states(); }
    /// Copies of "initial", "transitions" and the family's parameters, in that order.
    std::vector<Parameter> parameters() const;
};

struct HmmSpec {
    std::string_view family;
    std::string_view covariance;
    GivenParameters parameters;
    bool normalise = false;
    Names names;
    Workers workers;
};

/// Checks and copies everything. Parameters that came from a model keep every bit.
Hmm make_hmm(HmmSpec spec);

/// A model like `model`, with some parameters replaced.
Hmm with_parameters(const Hmm &model, GivenParameters replacements);

/// A model like `model`, with new values for all of its parameters().
Hmm with_values(const Hmm &model, const std::vector<Parameter> &parameters, bool normalise);

/// The same model, in which state i is what was state order[i].
Hmm with_states_reordered(const Hmm &model, const std::vector<Index> &order);

void check_names(const Names &names, const Emission &emission);

} // namespace markov
