// How much of the time each state holds, and how long its stays last.
#include "cli/report/chart.hpp"
#include "cli/report/findings.hpp"

#include <algorithm>
#include <cmath>

namespace markov::cli::report {
namespace {

constexpr int64_t most_lengths = 100;

double mean_stay(const StateFindings &state) {
    return static_cast<double>(state.rows) / static_cast<double>(state.stays.size());
}

/// The share of stays that last at least each length, against the geometric law.
Html survival(const Findings &findings, int64_t index) {
    const StateFindings &state = findings.states[index];
    const std::vector<int64_t> &stays = state.stays;
    const double expected = 1 / state.leaving;
    double longest = stays.empty() ? 0 : static_cast<double>(stays[stays.size() * 99 / 100]);
    if (std::isfinite(expected))
        longest = std::max(longest, std::min(3 * expected, static_cast<double>(findings.rows())));
    longest = std::ceil(std::max(1.05 * longest, 5.0));
    const bool is_short = longest <= 30;
    Chart chart({0.5, longest + 0.5}, {0, 1}, true);
    const int64_t count = is_short ? std::llround(longest) : most_lengths;
    std::vector<double> observed(count);
    std::vector<double> fitted(count);
    std::string outline = pen('M', chart.x.from, chart.y.from);
    for (int64_t cell = 0; cell < count; ++cell) {
        const double size = longest / static_cast<double>(count);
        const double start = 0.5 + size * static_cast<double>(cell);
        const int64_t length = std::llround(start + size / 2);
        if (!stays.empty())
            observed[cell] =
                static_cast<double>(stays.end() - std::ranges::lower_bound(stays, length)) /
                static_cast<double>(stays.size());
        fitted[cell] = std::pow(1 - state.leaving, std::max(start + size / 2 - 1, 0.0));
        outline += pen('V', chart.y(observed[cell])) + pen('H', chart.x(start + size));
    }
    if (is_short)
        chart.bars("bars " + colour(index), observed);
    else
        chart.add(path("bars " + colour(index), outline + pen('V', chart.y.from)));
    if (!std::isnan(expected))
        is_short ? chart.dots(fitted) : chart.curve(fitted);
    chart.mark_across(1);

    Html caption = stays.empty() ? "Never visited."
                                 : amount(std::ssize(stays), "stay") +
                                       ". Mean: " + significant(mean_stay(state)) + ".";
    if (std::isfinite(expected))
        caption += " Expected: " + significant(expected) + ".";
    else if (std::isinf(expected))
        caption += " The model never leaves it.";
    return chart.figure(state_badge(index), caption, "The share of stays that last each length");
}

} // namespace

Section states_section(const Findings &findings) {
    Section section{"states", "States",
                    "Occupancy is a state's mean probability. Rows and stays are those of the most "
                    "probable path, and lengths are in rows."};
    const std::vector<int64_t> states = findings.leading_states(most_listed_states);
    note_omission(section, std::ssize(states), findings.model.states, "states, those least used");
    std::vector<std::vector<Html>> rows{
        {"", "Occupancy", "Rows", "Stays", "Longest stay", "Mean stay", "Expected stay"}};
    for (const int64_t index : states) {
        const StateFindings &state = findings.states[index];
        rows.push_back({state_badge(index),
                        percent(state.weight / static_cast<double>(findings.rows())),
                        whole(state.rows), whole(std::ssize(state.stays)),
                        state.stays.empty() ? "–" : whole(state.stays.back()),
                        significant(mean_stay(state)), significant(1 / state.leaving)});
    }
    section.body = table("occupancy", rows);
    if (const int64_t unused = std::ranges::count(findings.states, 0, &StateFindings::rows))
        section.notes.push_back("The path never visits " + amount(unused, "state") + ".");
    return section;
}

Section dwell_section(const Findings &findings) {
    Section section{"dwell", "Dwell times",
                    "The share of stays that last at least so many rows. Colour is the most "
                    "probable path, and black is the model's geometric law."};
    const std::vector<int64_t> states = findings.leading_states(most_charted_states);
    note_omission(section, std::ssize(states), findings.model.states, "states, those least used");
    Html figures;
    for (const int64_t state : states)
        figures += survival(findings, state);
    section.body = grid(figures);
    section.notes.emplace_back(
        "The path tends to miss brief stays, so its stays run long even under a right model. A "
        "stay at either end of a sequence counts only as far as it is seen.");
    if (findings.model.covariates > 0)
        section.notes.emplace_back("The transitions vary, so the law is approximate: it takes each "
                                   "state's mean probability of being left along the path.");
    return section;
}

} // namespace markov::cli::report
