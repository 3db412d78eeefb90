#include "algorithm/chain/converge.hpp"
#include "capi/chain_call.hpp"

using namespace markov;

markov_status markov_converge(const markov_chain *chain, const markov_array *start,
                              const markov_converge_options *options,
                              const markov_array *distribution,
                              markov_converge_report *converge_report, markov_report *report) {
    return guard([&] {
        const Transitions &transitions = required(chain, "chain").value.links().value;
        const Index states = transitions.states();
        const auto given = read_struct(options, "options");
        const ConvergeRules rules = read_rules(given);
        const ArrayView output = checked_output(distribution, "distribution", 1, states);
        const StructOutput how_it_ended(converge_report, "converge_report");
        const StructOutput what_ran(report, "report");
        std::vector<double> weights(states, 1 / static_cast<double>(states));
        if (start != nullptr) {
            const ArrayView view(start, "start");
            view.require_shape({states});
            weights = read_weights(view, output);
        }

        Progress progress(given.progress, given.user_data);
        progress.notify();
        const Reach reach = find_reach(transitions, weights);
        const Context context = chain->engine->context(
            begins_by_iterating(reach, rules) ? repeated_products(transitions) : Workload(),
            progress);
        const LongRun found =
            converge(context, chain->value.links(), reach, std::move(weights), rules);

        output.write_row(0, found.distribution.data());
        markov_converge_report value{};
        value.converged = found.converged ? 1 : 0;
        value.method = found.method;
        value.periodic = found.is_periodic ? 1 : 0;
        value.steps = found.products;
        value.residual = found.residual;
        value.error_estimate = found.error_estimate;
        how_it_ended.write(value);
        write_report(what_ran, context, found.trace);
    });
}
