// The classes of a chain, and the stationary distribution of each closed one.
#include "cli/analysis.hpp"
#include "cli/distribution.hpp"

#include <array>

namespace markov::cli {
namespace {

/// In the order of markov_state_kind.
constexpr std::array kind_names{"transient", "recurrent", "absorbing"};

std::string some_names(const Analysis &analysis, const std::vector<int64_t> &states) {
    constexpr size_t most = 8;
    std::string text;
    for (size_t index = 0; index < std::min(states.size(), most); ++index)
        text += (index == 0 ? "" : ", ") + analysis.chain.names[states[index]];
    return states.size() > most ? text + " and " + std::to_string(states.size() - most) + " more"
                                : text;
}

void add_structure_keys(Analysis &analysis) {
    Json &object = analysis.object;
    object["states"] = analysis.chain.names.names;
    object["irreducible"] = analysis.structure.classes == 1;
    object["periodic"] = analysis.structure.periodic != 0;
    object["closed_classes"] = analysis.structure.closed_classes;
    object["classes"] = analysis.classes;
    Json &kinds = object["kinds"];
    for (const int64_t kind : analysis.kinds)
        kinds.push_back(kind_names[kind]);
    object["periods"] = analysis.periods;
}

} // namespace

void add_structure(Analysis &analysis) {
    if (analysis.arguments.json)
        return add_structure_keys(analysis);
    const markov_structure_report &structure = analysis.structure;
    analysis.facts = {{"states", std::to_string(analysis.states()) + " (" +
                                     std::to_string(structure.transient_states) + " transient, " +
                                     std::to_string(structure.absorbing_states) + " absorbing)"},
                      {"classes", structure.classes == 1
                                      ? "1 (irreducible)"
                                      : std::to_string(structure.classes) + " (" +
                                            std::to_string(structure.closed_classes) + " closed)"},
                      {"periodic", structure.periodic ? "yes" : "no"}};
    TextRows rows{{"class", "kind", "period", "states"}};
    for (int64_t group = 0; group < std::min(structure.classes, analysis.top()); ++group) {
        const int64_t state = analysis.members[group].front();
        const int64_t period = analysis.periods[state];
        rows.push_back({std::to_string(group), kind_names[analysis.kinds[state]],
                        period > 0 ? std::to_string(period) : "none",
                        some_names(analysis, analysis.members[group])});
    }
    analysis.add_table("Classes", rows, structure.classes - analysis.top());
}

void add_stationary(Analysis &analysis) {
    std::vector<double> probabilities(analysis.states());
    const markov_array array = array_of(probabilities);
    auto result = sized<markov_converge_report>();
    check(markov_stationary(analysis.chain.get(), &analysis.options, &array, &result,
                            &analysis.report));
    analysis.note_convergence("the stationary distribution", result);
    if (analysis.arguments.json) {
        analysis.object["stationary"] = probabilities;
        return;
    }
    const int64_t closed = analysis.structure.closed_classes;
    const int64_t recurrent = analysis.states() - analysis.structure.transient_states;
    const bool is_cut = recurrent > analysis.top();
    // Each class that is shown has an equal share of the rows.
    const int64_t share = std::max<int64_t>(analysis.top() / closed, 1);
    TextRows rows{{"class", "state", "probability"}};
    for (int64_t group = 0; group < std::min(closed, analysis.top()); ++group) {
        const std::vector<int64_t> &members = analysis.members[group];
        for (const int64_t state : is_cut ? most_probable(members, probabilities, share) : members)
            rows.push_back(
                {std::to_string(group), analysis.chain.names[state], figure(probabilities[state])});
    }
    analysis.add_table(std::string("Stationary distribution") +
                           (closed > 1 ? " of each closed class" : "") +
                           (is_cut ? ", the most probable states first" : ""),
                       rows, recurrent - (std::ssize(rows) - 1));
}

} // namespace markov::cli
