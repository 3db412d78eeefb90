// The filter of one sequence that grows.
#pragma once

#include "algorithm/predict/forecast.hpp"
#include "algorithm/predict/row_window.hpp"

namespace markov {

inline constexpr Index most_stream_lag = 1'000'000;

/// All that a stream remembers.
struct StreamState {
    Index lag = 0;
    Index steps = 0;
    double log_likelihood = 0;
    /// What rounding has kept out of the log-likelihood so far.
    double remainder = 0;
    /// The filtered vectors of the latest kept_steps(). A Stream holds them in a ring; here they
    /// come oldest first.
    std::vector<Ranged> filtered = {};
    /// The latest rows, as in RowWindow::earlier(); NaN before the first step.
    std::vector<double> rows = {};

    Index kept_steps() const { return steps <= lag ? steps : lag + 1; }
};

class Stream {
public:
    Stream(const Resident<Hmm> &model, Index lag);
    /// Resumes, and refuses a state that no stream of this model can have had.
    Stream(const Resident<Hmm> &model, const StreamState &saved);
    Stream(const Stream &other);
    Stream &operator=(const Stream &) = delete;

    const Hmm &model() const { return model_; }
    Index lag() const { return state_.lag; }
    Index steps() const { return state_.steps; }
    double log_likelihood() const { return state_.log_likelihood; }
    StreamState state() const;
    /// Takes the place that a copy of this stream has reached.
    void catch_up_with(Stream &&copy) { state_ = std::move(copy.state_); }

    /// Changes nothing if it throws.
    void push(std::span<const double> row);
    /// If it throws, the rows before the fault stay.
    void push(const Data &block, Progress &progress);

    /// The state probabilities of the step that is `lag` before the latest, given all so far.
    std::vector<double> smoothed(Index lag) const;
    ForecastStart forecast_start() const;
    const RangedStep &forward() const { return *forward_; }

private:
    Index slot_of(Index step) const { return step % (state_.lag + 1) * states_; }
    std::span<const Ranged> filtered_at(Index step) const {
        return std::span(state_.filtered).subspan(slot_of(step), states_);
    }
    void predict(std::span<Ranged> result) const;
    /// Takes the window's latest row, which is row `row` of the call's observations.
    void advance(const KnownStates &known, Index row);
    [[noreturn]] void refuse_with_step(const Error &error) const;

    Hmm model_;
    Index states_;
    std::shared_ptr<const RangedStep> forward_;
    /// Null without a lag.
    std::shared_ptr<const RangedStep> backward_;
    StreamState state_;
    RowWindow window_;
    /// Room for three vectors.
    std::vector<double> scratch_;
};

} // namespace markov
