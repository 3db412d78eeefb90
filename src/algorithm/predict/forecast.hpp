// Forecasts of the states and of the observations.
#pragma once

#include "algorithm/predict/ranged.hpp"
#include "backend/backend.hpp"

namespace markov {

/// What the future of a sequence depends on.
struct ForecastStart {
    /// The state probabilities of its next step. Empty if the sequence is impossible.
    std::vector<Ranged> predicted;
    /// Its latest Emission::lags() rows, the oldest first; NaN where it has none.
    std::vector<double> rows;
};

/// Each table is empty unless it is wanted, and is laid out as markov_forecast_outputs says.
struct Forecasts {
    Index horizon = 1;
    std::vector<double> levels;
    std::vector<double> probabilities;
    std::vector<double> means;
    std::vector<double> quantiles;
};

/// Refuses what the model cannot give exactly.
void check_forecast(const Hmm &model, const Forecasts &wanted);

/// Filters checked data on the context's back end, and gives the start for each sequence.
Outcome find_forecast_starts(const Context &context, const Resident<Hmm> &model,
                             const Resident<Data> &data, std::vector<ForecastStart> &starts);

/// Fills the tables, which check_forecast() has passed. An impossible sequence gets NaN.
void forecast(const Hmm &model, const RangedStep &forward, std::span<const ForecastStart> starts,
              Forecasts &tables, ThreadPool &pool, Progress &progress);

} // namespace markov
