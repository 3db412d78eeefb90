#include "algorithm/chain/estimate.hpp"
#include "capi/arguments.hpp"

using namespace markov;

namespace {

constexpr double default_confidence = 0.95;

EstimateRules read_estimate_rules(const markov_estimate_options &options, Index states) {
    if (states < 0)
        reject("states is ", states, ", but must not be negative");
    if (!(options.pseudo_count >= 0 && options.pseudo_count < infinity))
        reject("options.pseudo_count is ", options.pseudo_count,
               ", but must be finite and not negative");
    if (!(options.confidence >= 0 && options.confidence < 1))
        reject("options.confidence is ", options.confidence, ", but must be between 0 and 1");
    if (options.lag < 0)
        reject("options.lag is ", options.lag, ", but must not be negative");
    EstimateRules rules;
    rules.states = states;
    rules.pseudo_count = options.pseudo_count;
    if (options.pseudo_counts != nullptr)
        rules.pseudo_counts.emplace(options.pseudo_counts, "options.pseudo_counts");
    rules.confidence = options.confidence > 0 ? options.confidence : default_confidence;
    rules.lag = std::max<Index>(options.lag, 1);
    rules.is_sparse = options.sparse != 0;
    return rules;
}

} // namespace

markov_status markov_chain_estimate(markov_engine *engine, const markov_observations *observations,
                                    int64_t states, const markov_estimate_options *options,
                                    markov_chain **chain, markov_estimate_report *estimate_report) {
    return guard([&] {
        const auto &owner = required(engine, "engine").engine;
        auto &result = required(chain, "chain");
        const StructOutput output(estimate_report, "estimate_report");
        const auto given = read_struct(options, "options");
        auto names = read_names(given.state_names, given.state_name_count, "state");
        EstimateRules rules = read_estimate_rules(given, states);
        rules.names = names;
        rules.workers = workers_of(owner);
        const auto data = read_observations(observations, rules.workers);

        Progress progress(given.progress, given.user_data);
        progress.notify();
        ChainEstimate found = estimate_chain(data->value, rules, owner->pool(), progress);
        result = new markov_chain(owner, std::move(found.walk), std::move(names),
                                  std::move(found.evidence));
        output.write({0, found.transitions, found.log_likelihood, found.never_left});
    });
}
