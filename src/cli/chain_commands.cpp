#include "cli/commands.hpp"
#include "cli/library.hpp"
#include "cli/matrix.hpp"
#include "cli/messages.hpp"
#include "cli/output.hpp"

#include <algorithm>

namespace markov::cli {
namespace {

Chain create_chain(const Engine &engine, const Table &table, bool normalise) {
    const std::vector<double> entries = read_matrix(table);
    const auto states = static_cast<int64_t>(table.columns());
    const markov_array matrix = markov_matrix(entries.data(), MARKOV_FLOAT64, states, states);
    auto options = sized<markov_chain_options>();
    options.normalise = normalise;
    markov_chain *chain = nullptr;
    try {
        check(markov_chain_create(engine.get(), &matrix, &options, &chain), table);
    } catch (const Failure &failure) {
        options.normalise = true;
        if (normalise || markov_chain_create(engine.get(), &matrix, &options, &chain) != MARKOV_OK)
            throw;
        markov_chain_destroy(chain);
        throw Failure(failure.what() + std::string(" (--normalise divides each row by its sum)"));
    }
    return Chain(chain);
}

std::vector<double> start_distribution(const Table &table,
                                       const std::optional<std::string> &start) {
    const std::vector<std::string> &states = table.names();
    std::vector<double> distribution(states.size(),
                                     start ? 0 : 1 / static_cast<double>(states.size()));
    if (start) {
        const auto found = std::ranges::find(states, *start);
        if (found == states.end())
            throw Failure(table.path() + ": no state is named " + quote(*start) +
                          "; the header has " + quote_list(states));
        distribution[found - states.begin()] = 1;
    }
    return distribution;
}

/// A chain, where it starts, and room for where it ends.
struct Walk {
    explicit Walk(const Arguments &arguments)
        : engine(create_engine(arguments)), table(arguments.table_path),
          chain(create_chain(engine, table, arguments.normalise)),
          start(start_distribution(table, arguments.start)), distribution(start.size()) {}

    Json as_json() const { return {{"states", table.names()}, {"distribution", distribution}}; }

    std::string as_csv() const {
        CsvWriter csv;
        csv.cell("state");
        csv.cell("probability");
        csv.end_row();
        for (size_t state = 0; state < distribution.size(); ++state) {
            csv.cell(table.names()[state]);
            csv.cell(exact(distribution[state]));
            csv.end_row();
        }
        return std::move(csv).finish();
    }

    Engine engine;
    Table table;
    Chain chain;
    std::vector<double> start;
    std::vector<double> distribution;
    markov_array start_array = markov_vector(start.data(), MARKOV_FLOAT64, std::ssize(start));
    markov_array distribution_array =
        markov_vector(distribution.data(), MARKOV_FLOAT64, std::ssize(distribution));
    markov_report report = sized<markov_report>();
};

} // namespace

std::string step(const Arguments &arguments) {
    Walk walk(arguments);
    check(markov_step(walk.chain.get(), &walk.start_array, arguments.steps, nullptr,
                      &walk.distribution_array, &walk.report));
    if (!arguments.json)
        return walk.as_csv();
    Json object = walk.as_json();
    object["steps"] = arguments.steps;
    return json_line(std::move(object), walk.report);
}

std::string converge(const Arguments &arguments) {
    Walk walk(arguments);
    auto options = sized<markov_converge_options>();
    options.tolerance = arguments.tolerance;
    auto result = sized<markov_converge_report>();
    check(markov_converge(walk.chain.get(), &walk.start_array, &options, &walk.distribution_array,
                          &result, &walk.report));
    if (!result.converged)
        notice("the result has not converged: its estimated L1 error is " +
               rounded(result.error_estimate, std::chars_format::general, 3));
    if (result.periodic)
        notice("the chain is periodic, so this is its average over time and need not be a limit");
    if (!arguments.json)
        return walk.as_csv();
    Json object = walk.as_json();
    object["converged"] = result.converged != 0;
    object["periodic"] = result.periodic != 0;
    object["method"] = result.method == MARKOV_CONVERGE_ELIMINATION ? "elimination" : "iteration";
    object["steps"] = result.steps;
    object["residual"] = json_number(result.residual);
    object["error_estimate"] = json_number(result.error_estimate);
    return json_line(std::move(object), walk.report);
}

} // namespace markov::cli
