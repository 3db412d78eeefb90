// The transition matrix: a shaded table of numbers, or a map where those would not fit.
#include "cli/report/emission.hpp"
#include "cli/report/findings.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace markov::cli::report {
namespace {

constexpr size_t most_tabulated_states = 14;
constexpr int64_t most_matrices = 4;

/// The least probability of each CSS class from p1 on. The class p0 is for the rest above 0.
constexpr std::array shade_floors{0.001, 0.01, 0.1, 0.3, 0.7};

size_t shade_of(double probability) {
    return std::ranges::upper_bound(shade_floors, probability) - shade_floors.begin();
}

std::string shade_class(size_t shade) {
    return {'p', static_cast<char>('0' + shade)};
}

/// Only an exact 0 or 1 reads as one.
Html probability_text(double probability) {
    if (probability == 0 || probability == 1)
        return fixed(probability, 0);
    if (probability < 0.001)
        return significant(probability, probability < 1e-4 ? 2 : 1);
    const double nines = std::ceil(-std::log10(1 - probability));
    return nines > 6 ? "&gt;0.999999" : fixed(probability, std::max(3, static_cast<int>(nines)));
}

/// `cell` gives the markup for a pair of states.
template <class Cell>
Html state_table(const std::vector<int64_t> &states, Cell cell) {
    Html heads = tag("th", "");
    Html rows;
    for (const int64_t from : states) {
        heads += tag("th", "to " + std::to_string(from));
        Html cells = tag("th", state_badge(from));
        for (const int64_t to : states)
            cells += cell(from, to);
        rows += tag("tr", cells) + '\n';
    }
    return tag("div", {{"class", "scroll"}},
               tag("table", {{"class", "matrix"}}, tag("tr", heads) + rows));
}

Html matrix_table(const Findings &findings, const std::vector<int64_t> &states, int64_t matrix) {
    return state_table(states, [&](int64_t from, int64_t to) {
        const double probability = findings.transition(from, to, matrix);
        return tag("td", {{"class", probability > 0 ? shade_class(shade_of(probability)) : ""}},
                   probability_text(probability));
    });
}

Html matrix_map(const Findings &findings, const std::vector<int64_t> &states, int64_t matrix) {
    constexpr double margin = 44;
    constexpr double pitch = 17;
    const auto place = [](size_t index) { return margin + pitch * static_cast<double>(index); };
    const size_t stride = states.back() < 100 ? 1 : 2 + std::to_string(states.back()).size() / 5;
    std::array<std::string, shade_floors.size() + 1> squares;
    Html marks = label("", 0, margin - 6, "from") + label("", margin, 18, "to");
    for (size_t row = 0; row < states.size(); ++row) {
        const std::string name = std::to_string(states[row]);
        marks += label("end small", margin - 5, place(row) + 12, name);
        if (row % stride == 0)
            marks += label("middle small", place(row) + 8, margin - 6, name);
        for (size_t column = 0; column < states.size(); ++column)
            if (const double entry = findings.transition(states[row], states[column], matrix);
                entry > 0)
                squares[shade_of(entry)] += pen('M', place(column), place(row)) + "h16v16h-16";
    }
    const double end = place(states.size());
    for (size_t shade = 0; shade < squares.size(); ++shade) {
        const double y = margin + 22 * static_cast<double>(shade_floors.size() - shade);
        marks += path(shade_class(shade), squares[shade] + pen('M', end + 20, y) + "h16v16h-16");
        marks += label("", end + 42, y + 12,
                       shade == 0 ? "above 0" : "from " + significant(shade_floors[shade - 1]));
    }
    return tag("div", {{"class", "scroll wide"}},
               drawing(1000, end + 4, "The transition matrix, darker where more probable", marks));
}

Html slope_tables(const Findings &findings, const std::vector<int64_t> &states, Section &section) {
    const markov_model_info &model = findings.model;
    const std::span slopes = parameter(model, "transition_slopes");
    const int64_t shown =
        states.size() > most_tabulated_states ? 0 : std::min(model.covariates, most_matrices);
    note_omission(section, shown, model.covariates, "covariates' slopes");
    Html tables;
    for (int64_t index = 0; index < shown; ++index) {
        const Html name = shortened(findings.covariate_names[index], 60);
        tables += tag("h3", "Change in the log-odds of moving for each unit of " + name +
                                ", whose centre is " +
                                significant(parameter(model, "covariate_centres")[index]));
        tables += state_table(states, [&](int64_t from, int64_t to) {
            const double slope = slopes[(index * model.states + from) * model.states + to];
            return tag("td", from == to ? "" : significant(slope, 3));
        });
    }
    return tables;
}

} // namespace

Section transitions_section(const Findings &findings) {
    Section section{"transitions", "Transitions",
                    "The probability of each next state, with a row for the present one."};
    const markov_model_info &model = findings.model;
    const std::vector<int64_t> states = findings.leading_states(most_listed_states);
    note_omission(section, std::ssize(states), model.states, "states, those least used");
    const int64_t matrices = std::clamp<int64_t>(model.transition_matrices, 1, most_matrices);
    note_omission(section, matrices, model.transition_matrices, "matrices, the last");
    const bool is_logit = model.covariates > 0 && model.transition_matrices == 0;
    for (int64_t matrix = 0; matrix < matrices; ++matrix) {
        if (model.transition_matrices > 0)
            section.body += tag("h3", "Where " + shortened(findings.covariate_names[0], 60) +
                                          " is " + std::to_string(matrix));
        if (is_logit)
            section.body += tag("h3", "With the covariates at their centres");
        section.body += states.size() <= most_tabulated_states
                            ? matrix_table(findings, states, matrix)
                            : matrix_map(findings, states, matrix);
    }
    if (is_logit)
        section.body += slope_tables(findings, states, section);
    return section;
}

} // namespace markov::cli::report
