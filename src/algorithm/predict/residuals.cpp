// A row is judged against a mixture whose weights are its predicted state probabilities, times beta
// for an ordinary residual. Both follow from the back end's filtered and smoothed probabilities,
// unless a state is so far behind that those have lost it. Its sequence then runs again on the
// host.
#include "algorithm/predict/residuals.hpp"

#include "algorithm/inference.hpp"
#include "algorithm/predict/predictive.hpp"
#include "model/families/regression.hpp"

#include <algorithm>
#include <atomic>
#include <deque>

namespace markov {
namespace {

using Direction = RangedStep::Direction;

constexpr Index rows_between_polls = 64;

/// What all threads share.
struct ResidualJob {
    const Hmm &model;
    const Data &data;
    const RangedStep &forward;
    /// Null for forecast residuals.
    const RangedStep *backward;
    /// Rows x states each. The second is only for ordinary residuals.
    double *filtered;
    const double *smoothed;
    const ArrayView &output;
    Progress &progress;
};

bool is_trusted(std::span<const Ranged> values) {
    return std::ranges::min(values) >= least_plain_sum;
}

/// Writes the residuals of some rows.
class Judge {
public:
    explicit Judge(const ResidualJob &job)
        : job_(job), data_(job.data), emission_(*job.model.emission), states_(job.model.states()),
          initial_(to_ranged(job.model.initial)), predicted_(states_), beta_(states_),
          logs_(states_), weights_(states_) {
        for (Index column = 0; column < data_.columns() - emission_.regressors(); ++column)
            columns_.emplace_back(emission_, column);
    }

    /// One row, from the back end's tables. Returns false if they cannot be trusted there.
    bool judge_from_tables(Index sequence, Index row) {
        if (row == data_.start(sequence)) {
            predicted_ = initial_;
        } else {
            carry(Direction::forward, row, filtered(row - 1), predicted_);
            if (!is_trusted(predicted_))
                return false;
        }
        std::ranges::fill(beta_, 1);
        if (job_.backward != nullptr && row + 1 < data_.start(sequence + 1)) {
            carry(Direction::forward, row + 1, filtered(row), weights_);
            if (!is_trusted(weights_))
                return false;
            for (Index state = 0; state < states_; ++state)
                weights_[state] = job_.smoothed[(row + 1) * states_ + state] / weights_[state];
            carry(Direction::backward, row + 1, weights_, beta_);
            if (!is_trusted(beta_))
                return false;
        }
        write(row, predicted_);
        return true;
    }

    /// A whole sequence, whose rows of the filtered table it takes for its predicted vectors.
    void judge_on_host(Index sequence) {
        const Index first = data_.start(sequence);
        const Index end = data_.start(sequence + 1);
        std::ranges::copy(initial_, filtered(first).begin());
        for (Index row = first + 1; row < end; ++row) {
            weigh(row - 1, filtered(row - 1));
            carry(Direction::forward, row, weights_, filtered(row));
            poll(row);
        }
        std::ranges::fill(beta_, 1);
        for (Index row = end - 1; row >= first; --row) {
            write(row, filtered(row));
            if (job_.backward != nullptr && row > first) {
                weigh(row, beta_);
                carry(Direction::backward, row, weights_, beta_);
            }
            poll(row);
        }
    }

private:
    std::span<double> filtered(Index row) const {
        return {job_.filtered + row * states_, static_cast<std::size_t>(states_)};
    }

    void poll(Index row) const {
        if (row % rows_between_polls == 0)
            job_.progress.poll();
    }

    /// Across the transition into `row`.
    void carry(Direction direction, Index row, std::span<const Ranged> given,
               std::span<Ranged> result) const {
        const bool is_forward = direction == Direction::forward;
        if (!job_.model.variation)
            return (is_forward ? job_.forward : *job_.backward).apply(given, result);
        const auto logs = job_.model.log_transitions_into(data_, row);
        for (Index state = 0; state < states_; ++state) {
            LogSum sum;
            for (Index other = 0; other < states_; ++other)
                sum.add(logarithm(given[other]) +
                        logs[is_forward ? other * states_ + state : state * states_ + other]);
            result[state] = from_logarithm(sum.value());
        }
    }

    /// Sets the weights to `prior` times the row's densities.
    void weigh(Index row, std::span<const Ranged> prior) {
        emission_.log_densities(data_, row, logs_);
        data_.known().rule_out(row, logs_);
        observe(prior, logs_, weights_);
    }

    /// Judges a row by `predicted` times beta.
    void write(Index row, std::span<const Ranged> predicted) {
        std::ranges::transform(beta_, logs_.begin(), logarithm);
        data_.known().rule_out(row, logs_);
        observe(predicted, logs_, weights_);
        const Regression *regression = as_regression(emission_);
        const auto terms =
            regression != nullptr ? regression->terms_of(data_, row) : std::vector<double>();
        const bool is_whole = regression == nullptr || !terms.empty();
        for (Index column = 0; column < data_.columns(); ++column) {
            const double value = data_.at(row, column);
            double score = not_a_number;
            if (is_whole && column < std::ssize(columns_) && !std::isnan(value)) {
                columns_[column].condition_on(weights_,
                                              std::span(terms).subspan(terms.empty() ? 0 : 1));
                score = columns_[column].normal_score(value);
            }
            job_.output.set(row, column, score);
        }
    }

    const ResidualJob &job_;
    const Data &data_;
    const Emission &emission_;
    Index states_;
    std::vector<Ranged> initial_;
    std::vector<Ranged> predicted_;
    std::vector<Ranged> beta_;
    std::vector<double> logs_;
    std::vector<Ranged> weights_;
    std::deque<Predictive> columns_;
};

/// Judges every row that the tables serve, and returns the sequences that they do not.
std::vector<Index> judge_from_tables(const ResidualJob &job, const Outcome &outcome,
                                     ThreadPool &pool) {
    constexpr Index block_rows = 2048;
    const Data &data = job.data;
    std::vector<std::atomic<bool>> is_lost(data.sequences());
    std::vector<Index> ends(data.sequences());
    for (Index sequence = 0; sequence < data.sequences(); ++sequence)
        ends[sequence] = data.start(sequence + 1);
    pool.run(divide_up(data.rows(), block_rows), job.progress, [&](Index block) {
        Judge judge(job);
        const Index first = block * block_rows;
        Index sequence = std::ranges::upper_bound(ends, first) - ends.begin();
        for (Index row = first; row < std::min(first + block_rows, data.rows()); ++row) {
            while (row == ends[sequence])
                ++sequence;
            if (outcome.impossible_steps[sequence] >= 0)
                for (Index column = 0; column < data.columns(); ++column)
                    job.output.set(row, column, not_a_number);
            else if (!is_lost[sequence] && !judge.judge_from_tables(sequence, row))
                is_lost[sequence] = true;
            if ((row + 1) % rows_between_polls == 0)
                job.progress.add_work(rows_between_polls);
        }
    });
    std::vector<Index> lost;
    for (Index sequence = 0; sequence < data.sequences(); ++sequence)
        if (is_lost[sequence])
            lost.push_back(sequence);
    return lost;
}

} // namespace

void check_residuals(const Hmm &model, ResidualKind kind) {
    if (kind == ResidualKind::ordinary && model.emission->lags() > 0)
        fail(MARKOV_ERROR_UNSUPPORTED, "an autoregression has no ordinary pseudo-residuals, since ",
             "later rows depend on each value; ask for forecast ones");
    Predictive::require_support(*model.emission, "pseudo-residuals");
}

Index residual_visits(ResidualKind kind) {
    return kind == ResidualKind::ordinary ? 3 : 2;
}

Outcome pseudo_residuals(const Context &context, const Resident<Hmm> &model,
                         const Resident<Data> &data, ResidualKind kind, const ArrayView &output) {
    const bool is_ordinary = kind == ResidualKind::ordinary;
    const Shape shape{data.value.rows(), model.value.states()};
    const AlignedArray<double> filtered(shape[0] * shape[1]);
    const AlignedArray<double> smoothed(is_ordinary ? filtered.size() : 0);
    const auto fill = [&](Task task, const AlignedArray<double> &table) {
        return infer(in_float64(context),
                     {task, model, data, ArrayView(table.data(), MARKOV_FLOAT64, shape, "table")});
    };
    Outcome outcome = fill(Task::filter, filtered);
    if (is_ordinary)
        outcome = fill(Task::smooth, smoothed);

    const auto forward = RangedStep::of(model, Direction::forward);
    const auto backward = is_ordinary ? RangedStep::of(model, Direction::backward) : nullptr;
    const ResidualJob job{model.value,     data.value,      *forward, backward.get(),
                          filtered.data(), smoothed.data(), output,   context.progress};
    const auto lost = judge_from_tables(job, outcome, context.pool);
    context.pool.run(std::ssize(lost), context.progress,
                     [&](Index index) { Judge(job).judge_on_host(lost[index]); });
    outcome.trace.wide_range_lanes += std::ssize(lost);
    return outcome;
}

} // namespace markov
