#include "algorithm/predict/forecast.hpp"

#include "algorithm/inference.hpp"
#include "algorithm/predict/predictive.hpp"
#include "model/families/regression.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <numeric>

namespace markov {
namespace {

/// An autoregression's means. Its equation is linear in each earlier value *within* a state, so the
/// expectations of "that value if the chain is in this state, else 0" pass exactly from step to
/// step.
class LaggedMeans {
public:
    /// `latest` are the earlier values, the latest first.
    LaggedMeans(const Hmm &model, std::span<const Ranged> predicted, std::span<const double> latest)
        : regression_(*as_regression(*model.emission)), transitions_(*model.transitions) {
        for (const double value : latest) {
            auto &moments = moments_.emplace_back();
            for (const Ranged probability : predicted)
                moments.push_back(plain(probability) * value);
        }
    }

    /// The mean of the step with these state probabilities. Then moves on to the next.
    double next(std::span<const Ranged> predicted) {
        std::vector<double> own(predicted.size());
        for (Index state = 0; state < std::ssize(own); ++state) {
            const auto line = regression_.line(state);
            own[state] = plain(predicted[state]) * line[0];
            for (Index lag = 0; lag < std::ssize(moments_); ++lag)
                own[state] += line[1 + lag] * moments_[lag][state];
        }
        moments_.pop_back();
        moments_.push_front(own);
        for (auto &moments : moments_) {
            std::vector<double> moved(own.size());
            for (Index from = 0; from < std::ssize(own); ++from)
                transitions_.for_each_in_row(from, [&](Index to, double probability, Index) {
                    moved[to] += moments[from] * probability;
                });
            moments = std::move(moved);
        }
        return std::reduce(own.begin(), own.end());
    }

private:
    const Regression &regression_;
    const Transitions &transitions_;
    std::deque<std::vector<double>> moments_;
};

/// Fills in one sequence after another.
class Forecaster {
public:
    Forecaster(const Hmm &model, const RangedStep &forward, Forecasts &tables, Progress &progress)
        : model_(model), forward_(forward), tables_(tables), progress_(progress) {
        if (!tables.means.empty() || !tables.quantiles.empty())
            for (Index column = 0; column < model.emission->columns(); ++column)
                columns_.emplace_back(*model.emission, column);
    }

    void run(Index sequence, const ForecastStart &start) {
        const Index states = model_.states();
        std::vector<Ranged> predicted = start.predicted;
        std::vector<Ranged> next(states);
        const std::vector<double> no_evidence(states);
        const std::vector<double> latest(start.rows.rbegin(), start.rows.rend());
        const bool is_known = std::ranges::none_of(latest, [](double x) { return std::isnan(x); });
        std::optional<LaggedMeans> lagged;
        if (!latest.empty() && !tables_.means.empty())
            lagged.emplace(model_, predicted, latest);
        for (Index step = 0; step < tables_.horizon; ++step) {
            const Index row = sequence * tables_.horizon + step;
            if (!tables_.probabilities.empty())
                std::ranges::transform(predicted, &tables_.probabilities[row * states], plain);
            for (Index column = 0; is_known && column < std::ssize(columns_); ++column) {
                const Index cell = row * std::ssize(columns_) + column;
                Predictive &predictive = columns_[column];
                predictive.condition_on(predicted, latest);
                if (!tables_.means.empty())
                    tables_.means[cell] = lagged ? lagged->next(predicted) : predictive.mean();
                const Index levels = std::ssize(tables_.levels);
                for (Index index = 0; index < levels; ++index) {
                    tables_.quantiles[cell * levels + index] =
                        predictive.quantile(tables_.levels[index]);
                    progress_.poll();
                }
            }
            forward_.apply(predicted, next);
            observe(next, no_evidence, predicted);
            progress_.add_work(1);
        }
    }

private:
    const Hmm &model_;
    const RangedStep &forward_;
    Forecasts &tables_;
    Progress &progress_;
    std::deque<Predictive> columns_;
};

} // namespace

void check_forecast(const Hmm &model, const Forecasts &wanted) {
    model.require_fixed_transitions("a forecast");
    const Emission &emission = *model.emission;
    if (wanted.means.empty() && wanted.quantiles.empty())
        return;
    if (emission.regressors() > 0)
        fail(MARKOV_ERROR_UNSUPPORTED, "a regression's means and quantiles depend on future ",
             "regressors; forecast its state probabilities alone");
    if (emission.lags() > 0 && wanted.horizon > 1 && !wanted.quantiles.empty())
        fail(MARKOV_ERROR_UNSUPPORTED, "horizon is ", wanted.horizon,
             ", but an autoregression's quantiles are exact for one step only");
    Predictive::require_support(emission, "forecast means or quantiles");
}

Outcome find_forecast_starts(const Context &context, const Resident<Hmm> &model,
                             const Resident<Data> &data, std::vector<ForecastStart> &starts) {
    const Data &rows = data.value;
    const Index states = model.value.states();
    const AlignedArray<double> filtered(rows.rows() * states);
    const ArrayView table(filtered.data(), MARKOV_FLOAT64, {rows.rows(), states}, "filtered");
    Outcome outcome = infer(in_float64(context), {Task::filter, model, data, table});
    const auto forward = RangedStep::of(model, RangedStep::Direction::forward);
    starts.assign(rows.sequences(), {});
    for (Index sequence = 0; sequence < rows.sequences(); ++sequence) {
        if (outcome.impossible_steps[sequence] >= 0)
            continue;
        ForecastStart &start = starts[sequence];
        const Index end = rows.start(sequence + 1);
        start.predicted = to_ranged(model.value.initial);
        if (rows.length(sequence) > 0)
            forward->apply(std::span(filtered.data() + (end - 1) * states, states),
                           start.predicted);
        for (Index row = end - model.value.emission->lags(); row < end; ++row)
            for (Index column = 0; column < rows.columns(); ++column)
                start.rows.push_back(row < rows.start(sequence) ? not_a_number
                                                                : rows.at(row, column));
    }
    return outcome;
}

void forecast(const Hmm &model, const RangedStep &forward, std::span<const ForecastStart> starts,
              Forecasts &tables, ThreadPool &pool, Progress &progress) {
    for (auto *table : {&tables.probabilities, &tables.means, &tables.quantiles})
        std::ranges::fill(*table, not_a_number);
    const Index sequences = std::ssize(starts);
    const Index stripes = std::min<Index>(sequences, Index{8} * pool.threads());
    pool.run(stripes, progress, [&](Index stripe) {
        Forecaster forecaster(model, forward, tables, progress);
        for (Index sequence = sequences * stripe / stripes;
             sequence < sequences * (stripe + 1) / stripes; ++sequence)
            if (!starts[sequence].predicted.empty())
                forecaster.run(sequence, starts[sequence]);
    });
}

} // namespace markov
