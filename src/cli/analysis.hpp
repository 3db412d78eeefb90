// What the parts of `markov analyze` share. Each adds its findings as JSON keys or as text.
#pragma once

#include "cli/chain_file.hpp"
#include "cli/output.hpp"

#include <functional>

namespace markov::cli {

class Analysis {
public:
    /// Loads the chain and classifies its states.
    explicit Analysis(const Arguments &given);

    const Arguments &arguments;
    const NamedChain chain;
    const markov_converge_options options;
    markov_structure_report structure = sized<markov_structure_report>();
    /// For each state, as markov_classify() gives them.
    std::vector<int64_t> classes;
    std::vector<int64_t> kinds;
    std::vector<int64_t> periods;
    /// The states of each class, and the transient ones.
    std::vector<std::vector<int64_t>> members;
    std::vector<int64_t> transient;
    markov_report report = sized<markov_report>();

    Json object;
    /// Lines of a label and a value, which open the text.
    TextRows facts;

    int64_t states() const { return chain.names.count(); }
    /// The most rows of a list.
    int64_t top() const { return arguments.top > 0 ? arguments.top : 20; }
    std::vector<int64_t> all_states() const;
    std::vector<std::string> names_of(std::span<const int64_t> listed) const;

    /// Adds a table whose first row is its header, and says how many more rows there would be.
    void add_table(const std::string &title, const TextRows &rows, int64_t more = 0);

    /// Adds a table with a row for each of the first top() `listed` states.
    void add_list(const std::string &title, const std::vector<std::string> &headings,
                  std::span<const int64_t> listed,
                  const std::function<double(int64_t state, int64_t column)> &value);

    /// Gives a notice unless `what` has converged.
    void note_convergence(const std::string &what, bool converged, const std::string &detail = "");
    void note_convergence(const std::string &what, const markov_converge_report &result);

    /// Runs a part that the user `asked` for. Any other is left out, with the reason, if it fails
    /// or is not `affordable`.
    void attempt(const std::string &part, bool asked, bool affordable,
                 const std::function<void()> &run);

    std::string finish();

private:
    std::string tables_;
    bool converged_ = true;
    std::vector<std::pair<std::string, std::string>> left_out_;
};

/// A value for people to read.
std::string figure(double value);

void add_structure(Analysis &analysis);
void add_stationary(Analysis &analysis);

void add_absorption(Analysis &analysis);
void add_hitting(Analysis &analysis);
void add_passage_times(Analysis &analysis);
void add_fundamental(Analysis &analysis);

void add_reversibility(Analysis &analysis);
void add_eigenvalues(Analysis &analysis);
void add_mixing_time(Analysis &analysis);

} // namespace markov::cli
