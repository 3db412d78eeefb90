#pragma once

#include "model/emission.hpp"
#include "model/transitions.hpp"
#include "model/variation.hpp"

namespace markov {

/// Each list is empty, or has a distinct entry for each column, symbol or covariate.
struct Names {
    std::vector<std::string> columns;
    std::vector<std::string> symbols;
    std::vector<std::string> covariates = {};
};

/// A checked hidden Markov model. Its large parts are shared, so copies are cheap.
struct Hmm {
    std::vector<double> initial;
    std::shared_ptr<const Transitions> transitions;
    std::shared_ptr<const Emission> emission;
    Names names;
    /// Null unless the transitions vary in time. `transitions` is then only their typical().
    std::shared_ptr<const Variation> variation = {};

    Index states() const { return transitions->states(); }
    /// Copies of "initial", "transitions", the family's parameters and a logit's or a Sparsity's,
    /// in that order.
    std::vector<Parameter> parameters() const;

    /// The log-probabilities of the transitions into a row, for each entry of `transitions`.
    std::vector<double> log_transitions_into(const Data &data, Index row) const;
    /// Refuses a model whose transitions vary in time, saying that `what` does not take one.
    void require_fixed_transitions(std::string_view what) const;
    /// Refuses covariates, or a lack of them, that do not suit the transitions.
    void check(const Covariates &covariates) const;
    /// Sets `variation`, and `transitions` to match.
    void vary(std::shared_ptr<const Variation> replacement);
};

struct HmmSpec {
    std::string_view family;
    std::string_view covariance;
    GivenParameters parameters;
    bool normalise = false;
    Names names;
    Workers workers;
    std::string_view layers = {};
};

/// Checks and copies everything. Parameters that came from a model keep every bit.
Hmm make_hmm(HmmSpec spec);

/// A model like `model`, with some parameters replaced.
Hmm with_parameters(const Hmm &model, GivenParameters replacements);

/// A model like `model`, with new values for all of its parameters().
Hmm with_values(const Hmm &model, const std::vector<Parameter> &parameters, bool normalise);

/// The same model, in which state i is what was state order[i].
Hmm with_states_reordered(const Hmm &model, const std::vector<Index> &order);

void check_names(const Names &names, const Hmm &model);

} // namespace markov
