#include "algorithm/fit/effort.hpp"

#include "algorithm/fit/subsample.hpp"

#include <algorithm>

namespace markov {
namespace {

// Work is counted in units of roughly a nanosecond of one core.
constexpr double work_per_pass = 7e5;
constexpr double work_per_search = 1e9;
constexpr double overhead_per_round = 1e4;
constexpr double rounds_per_start = 35;
constexpr double most_small_pass_work = 2e7;

constexpr Index least_rows_per_state = 500;
constexpr Index least_starts = 8;
constexpr Index starts_per_squared_state = 24;
constexpr Index most_starts = 480;
/// Each window loses its first rows to the lags.
constexpr Index least_window_in_lags = 8;

double work_per_row(const Emission &emission) {
    const auto states = static_cast<double>(emission.states());
    const auto statistics =
        static_cast<double>(emission.symbols() > 0 ? 1 : emission.statistics_per_state());
    return 8 + states * (0.5 * states + 2 + statistics);
}

/// Transitions that vary are worked out for each row: forward, back and for their counts.
double work_to_vary(const Hmm &model) {
    if (!model.variation)
        return 0;
    const Index sums = model.variation->is_logit() ? model.variation->statistics_per_pair() : 1;
    return static_cast<double>(model.states() * model.states()) *
           (4 + 0.3 * static_cast<double>(sums));
}

} // namespace

Effort plan_effort(const Hmm &neutral, Index all_rows, Index starts) {
    const Index states = neutral.states();
    const double per_row = work_per_row(*neutral.emission) + work_to_vary(neutral);
    const Index parts = states * std::max<Index>(neutral.emission->components(), 1);
    const Index affordable_rows =
        std::max({static_cast<Index>(work_per_pass / per_row), least_rows_per_state * parts,
                  even_windows * least_window_in_lags * neutral.emission->lags()});
    const Index rows = all_rows > 2 * affordable_rows ? affordable_rows : all_rows;
    const double per_round = overhead_per_round + per_row * static_cast<double>(rows);
    Effort effort{rows, 1, 0, 0, 0, per_round <= most_small_pass_work};
    // With one distribution there is one optimum, and with supplied likelihoods no states to
    // regroup.
    if (states == 1 || neutral.emission->parameters().empty()) {
        effort.fresh_starts = starts > 0 ? starts : parts == 1 ? 1 : least_starts;
        return effort;
    }
    if (starts > 0) {
        effort.generations = effort.patience = std::min<Index>(starts / least_starts, 3);
        effort.regrouped_starts = starts / (effort.generations + 3);
        effort.fresh_starts = starts - effort.generations * effort.regrouped_starts;
        return effort;
    }
    const auto affordable = static_cast<Index>(work_per_search / (rounds_per_start * per_round));
    // The local optima multiply with the states.
    const Index wanted = std::min(starts_per_squared_state * states * parts, most_starts);
    const Index total = std::clamp(affordable, 3 * least_starts, wanted);
    effort.fresh_starts = total / 3;
    effort.regrouped_starts = std::max(total / 6, least_starts);
    effort.patience = std::min<Index>(divide_up(states + 1, 3), 4);
    effort.generations = std::min<Index>(2 + states, 20);
    return effort;
}

} // namespace markov
