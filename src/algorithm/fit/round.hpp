// One round of Baum-Welch.
#pragma once

#include "algorithm/fit/fleet.hpp"

namespace markov {

/// What the runs of a fit have in common.
struct Problem {
    const Context &context;
    /// With a fleet, only rank 0's rows, but the ranges and moments of all.
    const Resident<Data> &data;
    UpdateRules rules;
    markov_initial initial;
    Index max_rounds;
    /// The least that a transition or a free initial probability becomes.
    double least_probability = 0;
    /// Null if `data` is all there is. Only then may runs go side by side.
    Fleet *fleet = nullptr;

    Index rows() const { return fleet != nullptr ? fleet->census().rows : data.value.rows(); }
    /// Whether every row has a label.
    bool is_labelled() const {
        return fleet != nullptr ? fleet->census().is_labelled : data.value.known().is_complete();
    }
};

/// A model, and what the M-step that made it and the pass that evaluated it found.
struct Estimate {
    std::shared_ptr<const Resident<Hmm>> resident;
    /// The expected rows in each state. Empty if no M-step made the model.
    std::vector<double> occupancy = {};
    Index unused_states = 0;
    Index floored_states = 0;
    Index ridged_states = 0;

    double log_likelihood = not_a_number;
    /// What a fit maximises: the log-likelihood plus the log-prior.
    double objective = not_a_number;
    /// Empty unless the pass was an E-step.
    Statistics statistics = {};
    Trace trace = {};

    const Hmm &model() const { return resident->value; }
};

Estimate estimate_of(Hmm model);

/// Runs an E-step or a scoring pass, and refuses an impossible sequence.
void evaluate(const Problem &problem, Task task, Estimate &estimate);

/// The M-step, from an estimate that has had its E-step. The result is not yet evaluated.
Estimate maximise(const Problem &problem, Estimate &from);

/// Turns each row of weights into a distribution with no entry much below `least`.
void make_distributions(std::span<double> weights, Index row_length, double least);

std::shared_ptr<const Transitions> make_transitions(std::span<const double> rows, Index states);

/// `model`, with its initial distribution made uniform or stationary if `initial` says so.
Hmm with_initial_rule(Hmm model, markov_initial initial);

} // namespace markov
