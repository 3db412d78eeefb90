#include "cli/chain_file.hpp"
#include "cli/commands.hpp"
#include "cli/messages.hpp"
#include "cli/output.hpp"

namespace markov::cli {
namespace {

std::string as_csv(const StateNames &names, const std::vector<int32_t> &states, int64_t length) {
    CsvWriter csv;
    csv.row({"path", "step", "state"});
    for (int64_t at = 0; at < std::ssize(states); ++at)
        csv.row({std::to_string(at / length), std::to_string(at % length), names[states[at]]});
    return std::move(csv).finish();
}

std::string as_json(const StateNames &names, const std::vector<int32_t> &states, int64_t length) {
    Json paths = Json::array();
    for (int64_t at = 0; at < std::ssize(states); ++at)
        paths[at / length].push_back(names[states[at]]);
    return json_line({{"states", names.names}, {"paths", std::move(paths)}, {"backend", "cpu"}});
}

} // namespace

std::string simulate(const Arguments &arguments) {
    constexpr int64_t most_draws = int64_t{1} << 40;
    if (arguments.path_steps >= most_draws / arguments.paths)
        throw UsageError("--steps and --paths ask for more states than can be printed");
    const NamedChain chain = load_chain(arguments);
    const std::vector<double> start = chain.names.distribution(arguments.start);
    const markov_array start_array = array_of(start);
    auto options = sized<markov_simulate_options>();
    options.seed = arguments.seed;
    options.start = &start_array;
    const int64_t length = arguments.path_steps + 1;
    std::vector<int32_t> states(arguments.paths * length);
    const markov_array paths = markov_matrix(states.data(), MARKOV_INT32, arguments.paths, length);
    check(markov_simulate(chain.get(), &options, &paths));
    return arguments.json ? as_json(chain.names, states, length)
                          : as_csv(chain.names, states, length);
}

} // namespace markov::cli
