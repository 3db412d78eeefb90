#pragma once

#include "algorithm/fit/round.hpp"

namespace markov {

/// The rounds from one start. It can be set aside and carried on, and its log-likelihood is always
/// that of its model.
class Run {
public:
    enum class Pace {
        /// Baum-Welch, round for round.
        plain,
        /// Every other round is followed by a jump, which stands only if the objective holds up.
        accelerated
    };

    /// All that the further rounds depend on.
    struct State {
        /// Not evaluated.
        Estimate estimate;
        Index rounds = 0;
        double gain = infinity;
        double longest_stride = 0;
        std::shared_ptr<const Resident<Hmm>> previous = {};
    };

    /// Evaluates `start`. The problem must outlive the run.
    Run(const Problem &problem, Estimate start, Pace pace);
    /// Likewise, for a run that had come to `state`.
    Run(const Problem &problem, const State &state, Pace pace);

    /// Takes up to `rounds` more, unless a plain one gains less than `tolerance` or `keep_going`,
    /// which is asked after each, says no.
    void advance(Index rounds, double tolerance, const std::function<bool()> &keep_going);
    /// The model of one more plain round, which is neither evaluated nor taken.
    Hmm next_model() { return maximise(*problem_, estimate_).model(); }

    /// Not to be taken during advance().
    State state() const;
    const Estimate &estimate() const { return estimate_; }
    double log_likelihood() const { return estimate_.log_likelihood; }
    double objective() const { return estimate_.objective; }
    Index rounds() const { return rounds_; }
    /// What the latest round added to the objective; infinite if that says nothing about
    /// convergence.
    double gain() const { return gain_; }
    bool meets(double tolerance) const { return tolerance >= 0 && gain_ < tolerance; }

private:
    void evaluate_round(Estimate &next);
    void take_plain_round(Estimate next);
    /// `before`, the present estimate and `after` are successive rounds. Returns whether it moved.
    bool jump(const Hmm &before, const Hmm &after, const std::function<bool()> &keep_going);

    const Problem *problem_;
    Estimate estimate_;
    Pace pace_;
    Index rounds_ = 0;
    double gain_ = infinity;
    double longest_stride_;
    /// The model that the latest round began from, if a jump may follow.
    std::shared_ptr<const Resident<Hmm>> previous_;
};

/// Tells the caller of a round of the last run, which began with `fraction_before` of the fit done.
void announce_round(const Problem &problem, const Run &run, double tolerance,
                    double fraction_before);

} // namespace markov
