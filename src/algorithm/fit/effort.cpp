#include "algorithm/fit/effort.hpp"

#include <algorithm>
#include <set>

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
constexpr Index even_windows = 32;
/// Each window loses its first rows to the lags.
constexpr Index least_window_in_lags = 8;
constexpr Index most_extreme_windows = 8;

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

/// The rows with the least and the greatest value of each of the first columns.
std::vector<Index> extreme_rows(const Data &data) {
    std::vector<Index> rows;
    for (Index column = 0; column < std::min(data.columns(), most_extreme_windows / 2); ++column) {
        std::pair<double, Index> least{infinity, 0};
        std::pair<double, Index> most{-infinity, 0};
        for (Index row = 0; row < data.rows(); ++row) {
            const double value = data.at(row, column);
            least = value < least.first ? std::pair(value, row) : least;
            most = value > most.first ? std::pair(value, row) : most;
        }
        rows.insert(rows.end(), {least.second, most.second});
    }
    return rows;
}

/// The first row with each label or set of states, without which a start could swap the states.
std::vector<Index> known_rows(const Data &data) {
    std::vector<Index> rows;
    std::set<Index> rules{KnownStates::unknown};
    const Index end = data.known().empty() ? 0 : data.rows();
    for (Index row = 0; row < end && std::ssize(rows) < even_windows; ++row)
        if (rules.insert(data.known().label(row)).second)
            rows.push_back(row);
    return rows;
}

} // namespace

Effort plan_effort(const Hmm &neutral, const Data &data, Index starts) {
    const Index states = neutral.states();
    const double per_row = work_per_row(*neutral.emission) + work_to_vary(neutral);
    const Index parts = states * std::max<Index>(neutral.emission->components(), 1);
    const Index affordable_rows =
        std::max({static_cast<Index>(work_per_pass / per_row), least_rows_per_state * parts,
                  even_windows * least_window_in_lags * neutral.emission->lags()});
    const Index rows = data.rows() > 2 * affordable_rows ? affordable_rows : data.rows();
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

std::unique_ptr<Resident<Data>> subsample(const Data &data, Index rows, std::uint64_t seed) {
    const Index length = std::max<Index>(rows / even_windows, 1);
    const Index spacing = data.rows() / even_windows;
    Random random(seed, Purpose::fit_start, 0, 3);
    std::vector<std::pair<Index, Index>> windows;
    for (Index window = 0; window < even_windows; ++window) {
        const Index begin = window * spacing + random.below(spacing - length + 1);
        windows.emplace_back(begin, begin + length);
    }
    for (const auto &telling : {extreme_rows(data), known_rows(data)})
        for (const Index row : telling)
            windows.emplace_back(row - length / 4, std::min(row + length / 4 + 1, data.rows()));
    std::ranges::sort(windows);

    std::vector<double> values;
    std::vector<Index> starts;
    std::vector<Index> chosen;
    Index taken = 0;
    Index row = 0;
    Index sequence = 0;
    for (const auto &[begin, end] : windows) {
        bool is_break = begin > row || taken == 0;
        for (row = std::max(row, begin); row < end; ++row, ++taken, is_break = false) {
            for (; data.start(sequence + 1) <= row; ++sequence)
                is_break = true;
            if (is_break)
                starts.push_back(taken);
            chosen.push_back(row);
            for (Index column = 0; column < data.columns(); ++column)
                values.push_back(data.at(row, column));
        }
    }
    starts.push_back(taken);
    return std::make_unique<Resident<Data>>(
        ArrayView(values.data(), MARKOV_FLOAT64, {taken, data.columns()}, "observations"), starts,
        std::nullopt, false, Workers(), data.covariates().of_rows(chosen, starts),
        data.known().of_rows(chosen));
}

} // namespace markov
