// What the report shows: a model, its data, and what inference makes of them.
#pragma once

#include "cli/report/markup.hpp"
#include "cli/series.hpp"

#include <markov/markov.h>

#include <functional>
#include <span>

namespace markov::cli::report {

/// The most that are drawn. They bound the page's size, whatever the input's.
constexpr size_t most_listed_states = 50;
constexpr size_t most_charted_states = 12;
constexpr int64_t most_columns = 6;

struct StateFindings {
    /// The rows decoded to it, and the sum of its probabilities.
    int64_t rows = 0;
    double weight = 0;
    /// The length of each run of it in the decoded path, ascending.
    std::vector<int64_t> stays;
    /// The probability of leaving it in a step. If that varies, the mean over the steps from it in
    /// the decoded path, and NaN if there are none.
    double leaving = 0;
};

struct Findings {
    markov_engine *engine;
    markov_model_info model;
    const Series &series;
    std::string model_name;
    std::string data_name;
    std::vector<std::string> covariate_names = {};

    /// A row's date or label, quickest in ascending rows. Empty if the data has none.
    std::function<std::string(int64_t)> date = {};

    double log_likelihood = 0;
    std::vector<int32_t> path = {};
    /// Smoothed, rows x states. Empty if that is too large to hold.
    std::vector<float> probabilities = {};
    /// Forecast pseudo-residuals of the first rows, or the reason why there are none.
    std::vector<double> residuals = {};
    std::string why_no_residuals = {};
    std::vector<StateFindings> states = {};

    int64_t rows() const { return series.rows(); }
    double value(int64_t row, int64_t column) const { return series.value(row, column); }
    std::vector<double> column_values(int64_t column) const;

    /// The state's probability or, without those, whether the row is decoded to it.
    double weight(int64_t row, int64_t state) const {
        if (probabilities.empty())
            return path[row] == state ? 1 : 0;
        return probabilities[row * model.states + state];
    }

    /// The probability of a move in one of the model's matrices, dense or sparse.
    double transition(int64_t from, int64_t to, int64_t matrix = 0) const;

    /// The `most` states with the most weight, in their own order.
    std::vector<int64_t> leading_states(size_t most) const;

    /// For a regression, a row's response less the state's prediction. NaN if it lacks a term.
    std::vector<double> regression_errors(int64_t state) const;

    std::string symbol_name(int64_t column, int64_t symbol) const;
};

/// Fills in `states` from the path and the probabilities.
void summarise_states(Findings &findings);

/// The indices of the `most` largest sizes, ascending.
std::vector<int64_t> largest(const std::vector<double> &sizes, size_t most);

/// Adds a note that only `shown` of `all` are drawn, if those are fewer.
void note_omission(Section &section, int64_t shown, int64_t all, const std::string &which);

Section series_section(const Findings &findings);
Section states_section(const Findings &findings);
Section distributions_section(const Findings &findings);
Section transitions_section(const Findings &findings);
Section dwell_section(const Findings &findings);
Section diagnostics_section(const Findings &findings);

Html page(const Findings &findings);

} // namespace markov::cli::report
