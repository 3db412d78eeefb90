#include "cli/chain_file.hpp"
#include "cli/commands.hpp"
#include "cli/distribution.hpp"
#include "cli/progress.hpp"

namespace markov::cli {

std::string step(const Arguments &arguments) {
    const NamedChain chain = load_chain(arguments);
    std::vector<double> distribution = chain.names.distribution(arguments.start);
    const markov_array in_place = array_of(distribution);
    auto report = sized<markov_report>();
    const auto options = with_progress("stepping");
    check(markov_step(chain.get(), &in_place, arguments.steps, &options, &in_place, &report));
    if (!arguments.json)
        return distribution_csv(chain.names, distribution, arguments.top);
    Json object = distribution_json(chain.names, distribution, arguments.top);
    object["steps"] = arguments.steps;
    return json_line(std::move(object), report);
}

} // namespace markov::cli
