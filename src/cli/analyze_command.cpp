#include "cli/analysis.hpp"
#include "cli/commands.hpp"

namespace markov::cli {

std::string analyze(const Arguments &arguments) {
    Analysis analysis(arguments);
    // A misspelt name should not wait for the long work.
    analysis.chain.names.states(arguments.targets);
    analysis.chain.names.states(arguments.avoided);

    add_structure(analysis);
    add_stationary(analysis);
    if (!analysis.transient.empty())
        add_absorption(analysis);
    if (arguments.fundamental)
        add_fundamental(analysis);
    if (!arguments.targets.empty())
        add_hitting(analysis);
    if (arguments.passage_times)
        add_passage_times(analysis);
    add_reversibility(analysis);
    add_eigenvalues(analysis);
    add_mixing_time(analysis);
    return analysis.finish();
}

} // namespace markov::cli
