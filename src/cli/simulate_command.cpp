#include "cli/chain_file.hpp"
#include "cli/commands.hpp"
#include "cli/limits.hpp"
#include "cli/messages.hpp"
#include "cli/output.hpp"
#include "cli/output_file.hpp"
#include "cli/progress.hpp"

namespace markov::cli {
namespace {

void write_paths_csv(const StateNames &names, const std::vector<int32_t> &states, int64_t length) {
    Output output;
    CsvWriter csv(output);
    csv.row({"path", "step", "state"});
    for (int64_t at = 0; at < std::ssize(states); ++at) {
        output.advance(at, states.size());
        csv.integer(at / length);
        csv.integer(at % length);
        csv.cell(names[states[at]]);
        csv.end_row();
    }
    output.finish();
}

void write_paths_json(const StateNames &names, const std::vector<int32_t> &states, int64_t length) {
    std::vector<std::string> quoted;
    for (const std::string &name : names.names)
        quoted.emplace_back(json_line(name)).pop_back();
    Output output;
    JsonWriter json(output, {{"states", names.names}, {"backend", "cpu"}});
    output.write(R"(,"paths":[[)");
    for (int64_t at = 0; at < std::ssize(states); ++at) {
        output.advance(at, states.size());
        if (at > 0)
            output.write(at % length == 0 ? "],[" : ",");
        output.write(quoted[states[at]]);
    }
    output.write("]]");
    json.finish();
}

} // namespace

std::string simulate(const Arguments &arguments) {
    limit_output("--steps and --paths",
                 {std::min(arguments.path_steps, most_output_values) + 1, arguments.paths});
    const NamedChain chain = load_chain(arguments);
    const std::vector<double> start = chain.names.distribution(arguments.start);
    const markov_array start_array = array_of(start);
    auto options = with_progress<markov_simulate_options>("simulating");
    options.seed = arguments.seed;
    options.start = &start_array;
    const int64_t length = arguments.path_steps + 1;
    std::vector<int32_t> states(arguments.paths * length);
    const markov_array paths = markov_matrix(states.data(), MARKOV_INT32, arguments.paths, length);
    check(markov_simulate(chain.get(), &options, &paths));
    (arguments.json ? write_paths_json : write_paths_csv)(chain.names, states, length);
    return {};
}

} // namespace markov::cli
