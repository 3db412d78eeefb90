#include "cli/commands.hpp"
#include "cli/options.hpp"

namespace markov::cli {
namespace {

/// The commas are left for StateNames, since a name may hold one.
CLI::Option *add_state_list(CLI::App &sub, const std::string &name, std::vector<std::string> &lists,
                            const std::string &help) {
    return sub.add_option(name, lists, help)->allow_extra_args(false)->type_name("STATES");
}

CLI::Option *add_columns(CLI::App &sub, Arguments &arguments, const std::string &help) {
    return sub.add_option("--columns", arguments.columns, help)
        ->delimiter(',')
        ->allow_extra_args(false);
}

CLI::App &add_chain_command(CLI::App &app, Arguments &arguments, const std::string &name,
                            std::string (*command)(const Arguments &), const std::string &help) {
    CLI::App &sub = add_command(app, arguments, name, command, help);
    sub.add_option("MATRIX", arguments.table_path,
                   "A matrix or a list of edges, or - for standard input")
        ->required();
    add_reading_options(sub, arguments);
    auto *edges = sub.add_flag("--edges", arguments.edges, "The file's rows are from,to[,weight]");
    add_columns(sub, arguments, "The columns that hold those (default: all, in order)")
        ->needs(edges);
    sub.add_flag("--transpose", arguments.reading.transpose,
                 "Each column holds the moves from a state; edges run the other way");
    sub.add_flag("--normalise,--normalize", arguments.normalise,
                 "Divide each row by its sum, however far that is from 1");
    add_number(sub, "--damping", arguments.damping, up_to_one,
               "The probability that a step does not restart (default: 1; PageRank's is 0.85)");
    add_state_list(sub, "--restart", arguments.restart,
                   "Where a restart leads, as a,b or a=3,b=1 (default: all states equally)");
    add_choice(sub, "--dangling", arguments.dangling, {"auto", "restart", "uniform", "stay"},
               "What a state with no way out does (default: restart if there are restarts)");
    return sub;
}

void add_start(CLI::App &sub, Arguments &arguments) {
    add_state_list(sub, "--start", arguments.start,
                   "A state's name, or a,b or a=3,b=1 (default: all states equally)");
}

void add_iteration_limits(CLI::App &sub, Arguments &arguments) {
    add_number(sub, "--tolerance", arguments.tolerance, positive,
               "The bound on the estimated error (default: 1e-10)");
    add_integer(sub, "--max-steps", arguments.max_steps, 1,
                "The most matrix products of an iteration (default: 10,000)");
}

void add_distributions(CLI::App &app, Arguments &arguments) {
    const auto add = [&](const std::string &name, auto command,
                         const std::string &help) -> CLI::App & {
        CLI::App &sub = add_chain_command(app, arguments, name, command, help);
        add_start(sub, arguments);
        add_integer(sub, "--top", arguments.top, 1, "Print the N most probable states, in order");
        return sub;
    };
    CLI::App &stepping = add("step", step, "Print a chain's distribution after some steps");
    add_integer(stepping, "--steps", arguments.steps, 0, "The transitions to take (default: 1)");
    stepping.footer("Example: markov step weather.csv --start sunny --steps 7");
    CLI::App &converging = add("converge", converge, "Print a chain's long-run distribution");
    add_iteration_limits(converging, arguments);
    converging.footer("Example (PageRank): markov converge --edges links.csv --damping 0.85");
}

void add_analyze(CLI::App &app, Arguments &arguments) {
    CLI::App &sub = add_chain_command(app, arguments, "analyze", analyze,
                                      "Describe a chain's classes, long run and mixing");
    sub.alias("analyse");
    auto *hit = add_state_list(sub, "--hit", arguments.targets,
                               "Add the probability and mean time of reaching any of a,b");
    add_state_list(sub, "--avoid", arguments.avoided, "States that end that attempt")->needs(hit);
    sub.add_flag("--passage-times", arguments.passage_times, "Add the mean first-passage times");
    sub.add_flag("--fundamental", arguments.fundamental,
                 "Add the fundamental matrix: the mean visits among transient states");
    add_integer(sub, "--eigenvalues", arguments.eigenvalues, 1,
                "The leading eigenvalues to find (default: 5)");
    add_number(sub, "--mixing-threshold", arguments.mixing_threshold, below_one,
               "The total-variation distance of the mixing time (default: 0.25)");
    sub.add_flag("--all", arguments.all, "Leave nothing out for being slow on a large chain");
    add_integer(sub, "--top", arguments.top, 1,
                "The most rows of a list, except in JSON (default: 20)");
    add_iteration_limits(sub, arguments);
    sub.footer("Example: markov analyze weather.csv --hit rainy");
}

void add_estimate(CLI::App &app, Arguments &arguments) {
    CLI::App &sub = add_command(app, arguments, "estimate", estimate,
                                "Print the chain that sequences of states suggest");
    sub.add_option("SEQUENCES", arguments.table_path, "A table or FASTA; - is standard input")
        ->required();
    add_reading_options(sub, arguments);
    sub.add_flag("--reverse", arguments.series.reverse, "The file has its newest row first");
    add_columns(sub, arguments, "The column of states (default: the one that looks like it)");
    sub.add_option("--sequence", arguments.sequence, "The column that labels each row's sequence");
    add_number(sub, "--pseudo-count", arguments.pseudo_count, not_negative,
               "Added to every count; with --edges, to those seen (default: 0)");
    add_integer(sub, "--lag", arguments.lag, 1, "The rows that a transition spans (default: 1)");
    add_number(sub, "--confidence", arguments.confidence, below_one,
               "The level of the intervals (default: 0.95)");
    sub.add_flag("--edges", arguments.edges, "List the transitions seen, in place of a matrix");
    sub.add_flag("--intervals", arguments.intervals,
                 "Print each transition's count, probability and interval, in place of the chain");
    sub.add_option("-o,--output", arguments.output_path,
                   "Save the chain to this file, and print as --intervals does");
    sub.footer("Example: markov estimate days.csv --columns sky -o weather.csv");
}

void add_simulate(CLI::App &app, Arguments &arguments) {
    CLI::App &sub =
        add_chain_command(app, arguments, "simulate", simulate, "Print random paths of a chain");
    add_start(sub, arguments);
    add_integer(sub, "--steps", arguments.path_steps, 0,
                "The transitions after each path's first state (default: 100)");
    add_integer(sub, "--paths", arguments.paths, 1, "The paths to draw (default: 1)");
    add_integer(sub, "--seed", arguments.seed, 0, "Seeds the draws (default: 0)");
    sub.footer("Example: markov simulate weather.csv --start sunny --steps 30 --paths 5");
}

} // namespace

void add_chain_commands(CLI::App &app, Arguments &arguments) {
    add_distributions(app, arguments);
    add_analyze(app, arguments);
    add_estimate(app, arguments);
    add_simulate(app, arguments);
}

} // namespace markov::cli
