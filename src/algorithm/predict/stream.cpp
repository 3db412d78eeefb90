#include "algorithm/predict/stream.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace markov {
namespace {

constexpr Index steps_between_polls = 64;

const Hmm &checked_for_stream(const Hmm &model, Index lag) {
    model.require_fixed_transitions("a stream");
    if (const Index later = model.emission->rows_after(); later > 0)
        fail(MARKOV_ERROR_UNSUPPORTED, "window[1] is ", later,
             ", but a stream cannot see later rows");
    if (lag < 0 || lag > most_stream_lag)
        reject("lag is ", lag, ", but must be from 0 to ", most_stream_lag);
    return model;
}

bool is_distribution(std::span<const Ranged> values) {
    return std::abs(std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(), plain) -
                    1) < 1e-9;
}

} // namespace

Stream::Stream(const Resident<Hmm> &model, Index lag)
    : model_(checked_for_stream(model.value, lag)), states_(model_.states()),
      forward_(RangedStep::of(model, RangedStep::Direction::forward)),
      backward_(lag > 0 ? RangedStep::of(model, RangedStep::Direction::backward) : nullptr),
      state_{.lag = lag}, window_(*model_.emission), scratch_(3 * states_) {
    state_.filtered.resize((lag + 1) * states_);
    state_.rows.assign(window_.earlier().size(), not_a_number);
}

Stream::Stream(const Resident<Hmm> &model, const StreamState &saved) : Stream(model, saved.lag) {
    const Index kept = saved.kept_steps();
    if (std::ssize(saved.filtered) != kept * states_)
        reject("filtered has ", saved.filtered.size(), " entries, but must have ", kept * states_);
    if (saved.rows.size() != state_.rows.size())
        reject("rows has ", saved.rows.size(), " entries, but must have ", state_.rows.size());
    if (std::ranges::any_of(saved.rows, [](double value) { return std::isinf(value); }))
        reject("rows holds an infinite value");
    const std::size_t columns = window_.latest().size();
    for (std::size_t at = 0; model_.emission->rows_before() > 0 && at < saved.rows.size(); ++at)
        if (std::isnan(saved.rows[at]) != std::isnan(saved.rows[at - at % columns]))
            reject("rows holds a partly missing row");
    std::vector<Ranged> predicted(states_, 1);
    for (Index index = 0; index < kept; ++index) {
        const auto vector = std::span(saved.filtered).subspan(index * states_, states_);
        const auto is_reached = [](Ranged prior, Ranged value) {
            return std::isfinite(value) && (prior != 0 || value == 0);
        };
        if (!is_distribution(vector) || !std::ranges::equal(predicted, vector, is_reached))
            reject("vector ", index, " of filtered is no distribution that the model can reach");
        std::ranges::copy(vector, &state_.filtered[slot_of(saved.steps - kept + index)]);
        forward_->apply(vector, predicted);
    }
    state_.steps = saved.steps;
    state_.log_likelihood = saved.log_likelihood;
    state_.remainder = saved.remainder;
    state_.rows = saved.rows;
}

Stream::Stream(const Stream &other)
    : model_(other.model_), states_(other.states_), forward_(other.forward_),
      backward_(other.backward_), state_(other.state_), window_(*model_.emission),
      scratch_(other.scratch_) {}

StreamState Stream::state() const {
    StreamState result = state_;
    auto &vectors = result.filtered;
    std::rotate(vectors.begin(), vectors.begin() + slot_of(steps() - state_.kept_steps()),
                vectors.end());
    vectors.resize(state_.kept_steps() * states_);
    return result;
}

void Stream::push(std::span<const double> row) {
    if (row.size() != window_.latest().size())
        reject("the observation has ", row.size(), " columns, but this ", model_.emission->family(),
               " model needs ", window_.latest().size());
    std::ranges::copy(row, window_.latest().begin());
    try {
        window_.check_latest();
    } catch (const Error &error) {
        refuse_with_step(error);
    }
    advance({}, 0);
}

void Stream::push(const Data &block, Progress &progress) {
    if (block.sequences() != 1)
        reject("observations has ", block.sequences(), " sequences, but a stream is one");
    model_.check(block.covariates());
    try {
        model_.emission->check(block);
    } catch (const Error &error) {
        refuse_with_step(error);
    }
    for (Index row = 0; row < block.rows(); ++row) {
        for (Index column = 0; column < block.columns(); ++column)
            window_.latest()[column] = block.at(row, column);
        advance(block.known(), row);
        if ((row + 1) % steps_between_polls == 0)
            progress.add_work(steps_between_polls);
    }
}

void Stream::refuse_with_step(const Error &error) const {
    fail(error.status(), error.what(), "; row 0 would be step ", steps(), " of the stream");
}

void Stream::predict(std::span<Ranged> result) const {
    if (steps() == 0)
        std::ranges::copy(to_ranged(model_.initial), result.begin());
    else
        forward_->apply(filtered_at(steps() - 1), result);
}

void Stream::advance(const KnownStates &known, Index row) {
    const auto predicted = std::span(scratch_).first(states_);
    const auto densities = std::span(scratch_).subspan(states_, states_);
    const auto filtered = std::span(scratch_).last(states_);
    predict(predicted);
    std::ranges::copy(state_.rows, window_.earlier().begin());
    try {
        window_.log_densities(densities);
    } catch (const Error &error) {
        fail(error.status(), "at step ", steps(), " of the stream, ", error.what());
    }
    if (!known.empty())
        known.rule_out(row, densities);
    const double gain = observe(predicted, densities, filtered);
    if (!(gain > -infinity))
        fail(MARKOV_ERROR_IMPOSSIBLE, "observations[", row,
             "] is impossible under the model: no state can produce step ", steps(),
             " of the stream");

    std::ranges::copy(filtered, &state_.filtered[slot_of(state_.steps++)]);
    if (!state_.rows.empty())
        std::ranges::copy(window_.latest(), std::shift_left(state_.rows.begin(), state_.rows.end(),
                                                            std::ssize(window_.latest())));
    // Kahan's sum, since both its parts must be saved.
    const double term = gain + state_.remainder;
    const double total = state_.log_likelihood + term;
    state_.remainder = std::isfinite(total) ? term - (total - state_.log_likelihood) : 0;
    state_.log_likelihood = total;
}

std::vector<double> Stream::smoothed(Index lag) const {
    if (lag < 0 || lag > state_.lag)
        reject("lag is ", lag, ", but must be from 0 to the stream's lag of ", state_.lag);
    if (lag >= steps())
        reject("the stream has ", steps(), " steps, but this needs ", lag + 1);
    const auto latest = filtered_at(steps() - 1);
    std::vector<Ranged> gamma(latest.begin(), latest.end());
    std::vector<double> logs(lag > 0 ? states_ : 0);
    std::vector<Ranged> ratios(logs.size());
    // gamma[t] = filtered[t] * (A . (gamma[t+1] / predicted[t+1])), as in the back ends.
    for (Index step = steps() - 2; step >= steps() - 1 - lag; --step) {
        forward_->apply(filtered_at(step), logs);
        for (double &value : logs)
            value = value == 0 ? 0 : -logarithm(value);
        observe(gamma, logs, ratios);
        backward_->apply(ratios, logs);
        std::ranges::transform(logs, logs.begin(), logarithm);
        observe(filtered_at(step), logs, gamma);
    }
    std::ranges::transform(gamma, gamma.begin(), plain);
    return gamma;
}

ForecastStart Stream::forecast_start() const {
    ForecastStart start{std::vector<Ranged>(states_), state_.rows};
    predict(start.predicted);
    return start;
}

} // namespace markov
