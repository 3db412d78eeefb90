// Where a chain goes from each state, and how long it takes.
#include "cli/analysis.hpp"
#include "cli/messages.hpp"
#include "cli/progress.hpp"

#include <array>

namespace markov::cli {
namespace {

/// Of states times closed classes.
constexpr int64_t affordable_probabilities = 4'000'000;
constexpr int64_t most_class_columns = 8;

/// A packed matrix for the library to fill.
struct Grid {
    Grid(int64_t rows, int64_t columns) : shape{rows, columns}, values(rows * columns) {}

    double &at(int64_t row, int64_t column) { return values[row * shape[1] + column]; }
    markov_array array() {
        return markov_matrix(values.data(), MARKOV_FLOAT64, shape[0], shape[1]);
    }
    Json json() const { return json_array(values.data(), shape); }

    std::array<int64_t, 2> shape;
    std::vector<double> values;
};

Json json_list(const std::vector<double> &values) {
    return json_array(values.data(), std::array{std::ssize(values)});
}

/// In full, since the user asked for it.
void add_square(Analysis &analysis, const std::string &title, std::span<const int64_t> states,
                Grid &grid) {
    TextRows rows{analysis.names_of(states)};
    rows[0].insert(rows[0].begin(), "from \\ to");
    for (int64_t row = 0; row < std::ssize(states); ++row) {
        rows.push_back({analysis.chain.names[states[row]]});
        for (int64_t column = 0; column < std::ssize(states); ++column)
            rows.back().push_back(figure(grid.at(row, column)));
    }
    analysis.add_table(title, rows);
}

void find_absorption(Analysis &analysis, bool with_probabilities) {
    const int64_t closed = with_probabilities ? analysis.structure.closed_classes : 0;
    Grid probabilities(analysis.states(), closed);
    std::vector<double> times(analysis.states());
    const markov_array probability_array = probabilities.array();
    const markov_array time_array = array_of(times);
    auto result = sized<markov_converge_report>();
    check(markov_absorption(analysis.chain.get(), &analysis.options,
                            with_probabilities ? &probability_array : nullptr, &time_array, &result,
                            nullptr));
    analysis.note_convergence("absorption", result);
    if (analysis.arguments.json) {
        analysis.object["absorption_times"] = json_list(times);
        if (with_probabilities)
            analysis.object["absorption_probabilities"] = probabilities.json();
        return;
    }
    std::vector<std::string> headings{"mean steps"};
    for (int64_t group = 0; group < std::min(closed, most_class_columns); ++group) {
        const std::vector<int64_t> &members = analysis.members[group];
        headings.push_back(members.size() == 1 ? "in " + analysis.chain.names[members[0]]
                                               : "in class " + std::to_string(group));
    }
    std::string title = "Absorption: the time to a closed class";
    if (with_probabilities)
        title += closed > most_class_columns
                     ? ", and the probability of ending in the first few (--json has all)"
                     : ", and the probability of ending in each";
    analysis.add_list(title, headings, analysis.transient, [&](int64_t state, int64_t column) {
        return column == 0 ? times[state] : probabilities.at(state, column - 1);
    });
}

} // namespace

void add_absorption(Analysis &analysis) {
    bool has_times = false;
    analysis.attempt("absorption_probabilities", false,
                     analysis.structure.closed_classes == 1 ||
                         analysis.states() * analysis.structure.closed_classes <=
                             affordable_probabilities,
                     [&] {
                         find_absorption(analysis, true);
                         has_times = true;
                     });
    if (!has_times)
        analysis.attempt("absorption_times", false, true,
                         [&] { find_absorption(analysis, false); });
}

void add_hitting(Analysis &analysis) {
    const auto targets = analysis.chain.names.states(analysis.arguments.targets);
    const auto avoided = analysis.chain.names.states(analysis.arguments.avoided);
    std::vector<double> probabilities(analysis.states());
    std::vector<double> times(analysis.states());
    const markov_array target_array = array_of(targets);
    const markov_array avoided_array = array_of(avoided);
    const markov_array probability_array = array_of(probabilities);
    const markov_array time_array = array_of(times);
    auto result = sized<markov_converge_report>();
    check(markov_hitting(analysis.chain.get(), &target_array,
                         avoided.empty() ? nullptr : &avoided_array, &analysis.options,
                         &probability_array, &time_array, &result, nullptr));
    analysis.note_convergence("hitting", result);
    if (analysis.arguments.json) {
        analysis.object["hitting_probabilities"] = json_list(probabilities);
        analysis.object["hitting_times"] = json_list(times);
        return;
    }
    analysis.add_list(
        "Hitting " + quote_list(analysis.names_of(targets)) +
            (avoided.empty() ? "" : " before " + quote_list(analysis.names_of(avoided))),
        {"probability", "mean steps"}, analysis.all_states(), [&](int64_t state, int64_t column) {
            return (column == 0 ? probabilities : times)[state];
        });
}

void add_passage_times(Analysis &analysis) {
    Grid times(analysis.states(), analysis.states());
    const markov_array array = times.array();
    const auto options = with_progress("finding passage times");
    check(markov_passage_times(analysis.chain.get(), &options, &array));
    if (analysis.arguments.json)
        analysis.object["passage_times"] = times.json();
    else
        add_square(analysis, "Mean first-passage times", analysis.all_states(), times);
}

void add_fundamental(Analysis &analysis) {
    const std::vector<int64_t> &transient = analysis.transient;
    const int64_t count = std::ssize(transient);
    Grid fundamental(count, count);
    if (count == 0) {
        notice("no state is transient, so the fundamental matrix is empty");
    } else {
        Grid starts(count, analysis.states());
        Grid visits(count, analysis.states());
        for (int64_t row = 0; row < count; ++row)
            starts.at(row, transient[row]) = 1;
        const markov_array start_array = starts.array();
        const markov_array visit_array = visits.array();
        auto result = sized<markov_converge_report>();
        check(markov_visits(analysis.chain.get(), &start_array, &analysis.options, &visit_array,
                            &result, nullptr));
        analysis.note_convergence("the fundamental matrix", result);
        for (int64_t row = 0; row < count; ++row)
            for (int64_t column = 0; column < count; ++column)
                fundamental.at(row, column) = visits.at(row, transient[column]);
    }
    if (analysis.arguments.json) {
        analysis.object["transient"] = analysis.names_of(transient);
        analysis.object["fundamental"] = fundamental.json();
    } else if (count > 0) {
        add_square(analysis, "Fundamental matrix: the mean visits", transient, fundamental);
    }
}

} // namespace markov::cli
