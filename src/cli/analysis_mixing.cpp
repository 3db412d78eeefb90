// Whether a chain is reversible, and how fast it forgets its start.
#include "cli/analysis.hpp"
#include "cli/messages.hpp"
#include "cli/progress.hpp"

#include <array>
#include <cmath>

namespace markov::cli {
namespace {

constexpr int64_t default_eigenvalues = 5;
constexpr double default_threshold = 0.25;

// Beyond these, a part can take minutes.
constexpr int64_t affordable_balance_states = 100'000;
constexpr int64_t affordable_spectrum_states = 10'000;
constexpr int64_t affordable_spectrum_entries = 4'000'000;
constexpr int64_t affordable_mixing_states = 1'000;

void find_reversibility(Analysis &analysis) {
    auto balance = sized<markov_balance_report>();
    const auto options = with_progress("checking reversibility");
    check(markov_reversibility(analysis.chain.get(), 0, &options, &balance));
    analysis.object["reversible"] = balance.reversible != 0;
    analysis.object["imbalance"] = json_number(balance.imbalance);
    const StateNames &names = analysis.chain.names;
    const std::string yes = analysis.structure.classes == 1 ? "yes" : "within each closed class";
    analysis.facts.push_back({"reversible", balance.reversible
                                                ? yes
                                                : "no: more flows from " +
                                                      quote(names[balance.source]) + " to " +
                                                      quote(names[balance.target]) + " than back"});
}

void find_eigenvalues(Analysis &analysis) {
    const int64_t asked = analysis.arguments.eigenvalues;
    const int64_t count = std::min(asked > 0 ? asked : default_eigenvalues, analysis.states());
    std::vector<double> parts(2 * count);
    const markov_array array = markov_matrix(parts.data(), MARKOV_FLOAT64, count, 2);
    auto options = with_progress<markov_spectrum_options>("finding eigenvalues");
    options.tolerance = analysis.arguments.tolerance;
    options.max_steps = analysis.arguments.max_steps;
    auto spectrum = sized<markov_spectrum_report>();
    check(markov_eigenvalues(analysis.chain.get(), count, &options, &array, &spectrum, nullptr));
    analysis.note_convergence("the eigenvalues", spectrum.converged != 0);
    analysis.object["eigenvalues"] = json_array(parts.data(), std::array{count, int64_t{2}});
    analysis.object["spectral_gap"] = json_number(spectrum.gap);
    analysis.object["relaxation_time"] = json_number(spectrum.relaxation_time);
    analysis.facts.push_back({"spectral gap", figure(spectrum.gap)});
    analysis.facts.push_back({"relaxation time", figure(spectrum.relaxation_time)});
    TextRows rows{{"modulus", "real", "imaginary"}};
    for (size_t at = 0; at < parts.size(); at += 2)
        rows.push_back({figure(std::hypot(parts[at], parts[at + 1])), figure(parts[at]),
                        figure(parts[at + 1])});
    analysis.add_table("Leading eigenvalues", rows);
}

void find_mixing_time(Analysis &analysis) {
    const double asked = analysis.arguments.mixing_threshold;
    const double threshold = asked > 0 ? asked : default_threshold;
    double steps = 0;
    const auto options = with_progress("finding the mixing time");
    check(markov_mixing_time(analysis.chain.get(), threshold, &options, &steps, nullptr));
    analysis.object["mixing_time"] = json_number(steps);
    analysis.facts.push_back({"mixing time", figure(steps) + " (to a total-variation distance of " +
                                                 figure(threshold) + ")"});
}

} // namespace

void add_reversibility(Analysis &analysis) {
    analysis.attempt("reversibility", false, analysis.states() <= affordable_balance_states,
                     [&] { find_reversibility(analysis); });
}

void add_eigenvalues(Analysis &analysis) {
    analysis.attempt("eigenvalues", analysis.arguments.eigenvalues > 0,
                     analysis.states() <= affordable_spectrum_states &&
                         analysis.chain.info.entries <= affordable_spectrum_entries,
                     [&] { find_eigenvalues(analysis); });
}

void add_mixing_time(Analysis &analysis) {
    analysis.attempt("mixing_time", analysis.arguments.mixing_threshold > 0,
                     analysis.states() <= affordable_mixing_states,
                     [&] { find_mixing_time(analysis); });
}

} // namespace markov::cli
