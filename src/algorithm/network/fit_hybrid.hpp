// Training a network and its chain from labelled or partly labelled rows.
#pragma once

#include "algorithm/network/hybrid.hpp"
#include "algorithm/network/train.hpp"

namespace markov {

struct HybridPlan {
    /// For each round.
    Training training;
    /// Those after the first, which train on the smoother's posteriors.
    Index rounds = 0;
    /// These two are held fixed, unless null or empty.
    std::shared_ptr<const Transitions> transitions = {};
    std::vector<double> initial = {};
};

/// The last three are as in Trained, with the batches of all rounds.
struct HybridFit {
    Hmm model;
    Index batches = 0;
    double loss = 0;
    bool stopped = false;
};

/// The observed rows that have a label. Refuses data in which some state has none.
Index labelled_rows(const Examples &examples, Index states);

HybridFit fit_hybrid(const Context &context, Calculator &calculator, const Network &start,
                     const Examples &examples, const HybridPlan &plan);

} // namespace markov
