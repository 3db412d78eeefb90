#include "cli/report/findings.hpp"

#include "cli/report/emission.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace markov::cli::report {
namespace {

/// Summing the moves keeps digits that 1 less the diagonal would lose.
double leaving_of(const Findings &findings, int64_t state, int64_t matrix) {
    const std::span starts = parameter(findings.model, "transition_starts");
    const std::span targets = parameter(findings.model, "transition_targets");
    const std::span entries = parameter(findings.model, "transitions");
    const int64_t states = findings.model.states;
    const bool is_dense = starts.empty();
    const int64_t first =
        is_dense ? (matrix * states + state) * states : std::llround(starts[state]);
    const int64_t end = is_dense ? first + states : std::llround(starts[state + 1]);
    double sum = 0;
    for (int64_t entry = first; entry < end; ++entry)
        if ((is_dense ? entry - first : std::llround(targets[entry])) != state)
            sum += entries[entry];
    return std::min(sum, 1.0);
}

/// Gives the probability of leaving a state on the way into a row, where that varies.
std::function<double(int64_t, int64_t)> varying_leaving(const Findings &findings) {
    const markov_model_info &model = findings.model;
    if (model.transition_matrices > 0)
        return [&findings](int64_t state, int64_t row) {
            return leaving_of(findings, state, std::llround(findings.series.covariates[row]));
        };
    return [&, entries = parameter(model, "transitions"),
            slopes = parameter(model, "transition_slopes"),
            centres = parameter(model, "covariate_centres"),
            logits = std::vector<double>(model.states)](int64_t state, int64_t row) mutable {
        for (int64_t to = 0; to < model.states; ++to) {
            logits[to] = std::log(entries[state * model.states + to]);
            for (int64_t index = 0; index < model.covariates; ++index)
                logits[to] +=
                    slopes[(index * model.states + state) * model.states + to] *
                    (findings.series.covariates[row * model.covariates + index] - centres[index]);
        }
        const double top = *std::ranges::max_element(logits);
        double moving = 0;
        for (int64_t to = 0; to < model.states; ++to)
            moving += to == state ? 0 : std::exp(logits[to] - top);
        return moving / (moving + std::exp(logits[state] - top));
    };
}

void find_leaving(Findings &findings) {
    if (findings.model.covariates == 0) {
        for (int64_t state = 0; state < findings.model.states; ++state)
            findings.states[state].leaving = leaving_of(findings, state, 0);
        return;
    }
    const auto leaving = varying_leaving(findings);
    std::vector<double> steps(findings.model.states);
    int64_t first = 0;
    for (const int64_t length : findings.series.lengths) {
        for (int64_t row = first + 1; row < first + length; ++row) {
            const int32_t state = findings.path[row - 1];
            findings.states[state].leaving += leaving(state, row);
            ++steps[state];
        }
        first += length;
    }
    for (size_t state = 0; state < steps.size(); ++state)
        findings.states[state].leaving /= steps[state];
}

} // namespace

std::vector<double> Findings::column_values(int64_t column) const {
    std::vector<double> values(rows());
    for (size_t row = 0; row < values.size(); ++row)
        values[row] = series.value(row, column);
    return values;
}

double Findings::transition(int64_t from, int64_t to, int64_t matrix) const {
    const std::span entries = parameter(model, "transitions");
    const std::span starts = parameter(model, "transition_starts");
    if (starts.empty())
        return entries[(matrix * model.states + from) * model.states + to];
    const std::span targets = parameter(model, "transition_targets");
    const auto end = targets.begin() + std::llround(starts[from + 1]);
    const auto found =
        std::find(targets.begin() + std::llround(starts[from]), end, static_cast<double>(to));
    return found == end ? 0 : entries[found - targets.begin()];
}

std::vector<int64_t> Findings::leading_states(size_t most) const {
    std::vector<double> weights(states.size());
    std::ranges::transform(states, weights.begin(), &StateFindings::weight);
    return largest(weights, most);
}

std::vector<double> Findings::regression_errors(int64_t state) const {
    const double intercept = parameter(model, "intercepts")[state];
    const std::span slopes = parameter(model, "coefficients");
    const std::span lags = parameter(model, "lag_coefficients");
    std::vector<double> errors(rows(), NAN);
    int64_t first = 0;
    for (const int64_t length : series.lengths) {
        for (int64_t row = first + model.lags; row < first + length; ++row) {
            errors[row] = value(row, 0) - intercept;
            for (int64_t column = 1; column < model.columns; ++column)
                errors[row] -=
                    slopes[state * (model.columns - 1) + column - 1] * value(row, column);
            for (int64_t lag = 0; lag < model.lags; ++lag)
                errors[row] -= lags[state * model.lags + lag] * value(row - lag - 1, 0);
        }
        first += length;
    }
    return errors;
}

std::string Findings::symbol_name(int64_t column, int64_t symbol) const {
    const std::string family = column_family(model, column);
    if (family == "multinomial")
        return series.names[symbol];
    return family == "categorical" && symbol < model.symbol_name_count ? model.symbol_names[symbol]
                                                                       : std::to_string(symbol);
}

void summarise_states(Findings &findings) {
    auto &states = findings.states;
    states.resize(findings.model.states);
    int64_t first = 0;
    for (const int64_t length : findings.series.lengths) {
        for (int64_t row = first; row < first + length; ++row) {
            StateFindings &state = states[findings.path[row]];
            if (row == first || findings.path[row] != findings.path[row - 1])
                state.stays.push_back(0);
            ++state.stays.back();
            ++state.rows;
        }
        first += length;
    }
    for (size_t start = 0; start < findings.probabilities.size(); start += states.size())
        for (size_t state = 0; state < states.size(); ++state)
            states[state].weight += findings.probabilities[start + state];
    for (StateFindings &state : states) {
        std::ranges::sort(state.stays);
        if (findings.probabilities.empty())
            state.weight = static_cast<double>(state.rows);
    }
    find_leaving(findings);
}

std::vector<int64_t> largest(const std::vector<double> &sizes, size_t most) {
    std::vector<int64_t> order(sizes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](int64_t a, int64_t b) { return sizes[a] > sizes[b]; });
    order.resize(std::min(most, order.size()));
    std::ranges::sort(order);
    return order;
}

void note_omission(Section &section, int64_t shown, int64_t all, const std::string &which) {
    if (shown < all)
        section.notes.push_back("Left out: " + whole(all - shown) + " of the " + whole(all) + " " +
                                which + ".");
}

} // namespace markov::cli::report
