#include "cli/chain_file.hpp"
#include "cli/commands.hpp"
#include "cli/distribution.hpp"
#include "cli/messages.hpp"

namespace markov::cli {

std::string converge(const Arguments &arguments) {
    const NamedChain chain = load_chain(arguments);
    const std::vector<double> start = chain.names.distribution(arguments.start);
    std::vector<double> distribution(start.size());
    const markov_array start_array = array_of(start);
    const markov_array distribution_array = array_of(distribution);
    const markov_converge_options options = converge_options(arguments);
    auto result = sized<markov_converge_report>();
    auto report = sized<markov_report>();
    check(markov_converge(chain.get(), &start_array, &options, &distribution_array, &result,
                          &report));
    if (!result.converged)
        notice(
            "the result has not converged: its estimated L1 error is " +
            rounded(result.error_estimate, std::chars_format::general, 3) +
            (result.method == MARKOV_CONVERGE_ELIMINATION ? "" : "; --max-steps allows more work"));
    if (result.periodic)
        notice("the chain is periodic, so this is its average over time and need not be a limit");
    if (!arguments.json)
        return distribution_csv(chain.names, distribution, arguments.top);
    Json object = distribution_json(chain.names, distribution, arguments.top);
    object["converged"] = result.converged != 0;
    object["periodic"] = result.periodic != 0;
    object["method"] = result.method == MARKOV_CONVERGE_ELIMINATION ? "elimination" : "iteration";
    object["steps"] = result.steps;
    object["residual"] = json_number(result.residual);
    object["error_estimate"] = json_number(result.error_estimate);
    return json_line(std::move(object), report);
}

} // namespace markov::cli
