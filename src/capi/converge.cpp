#include "algorithm/chain/converge.hpp"
#include "algorithm/chain/damped.hpp"
#include "algorithm/chain/stationary.hpp"
#include "capi/chain_call.hpp"
#include "model/classes.hpp"

#include <utility>

using namespace markov;

markov_status markov_converge(const markov_chain *chain, const markov_array *start,
                              const markov_converge_options *options,
                              const markov_array *distribution,
                              markov_converge_report *converge_report, markov_report *report) {
    return guard([&] {
        const Chain &value = required(chain, "chain").value;
        const Index states = value.states();
        const auto given = read_struct(options, "options");
        const ConvergeRules rules = read_rules(given);
        const ArrayView output = real_matrix_output(distribution, "distribution", 1, states);
        const StructOutput how_it_ended(converge_report, "converge_report");
        const StructOutput what_ran(report, "report");
        const auto read_start = [&] {
            if (start == nullptr)
                return std::vector(states, 1 / static_cast<double>(states));
            const ArrayView view(start, "start");
            view.require_shape({states});
            return read_weights(view, output);
        };
        std::vector<double> weights = read_start();

        Progress progress(given.progress, given.user_data);
        progress.notify();
        chain->engine->run(workload_of(value, rules), progress, [&](const Context &context) {
            if (has_fallen_back(context))
                weights = read_start();
            const auto [solved, is_periodic] =
                converge(context, value, std::exchange(weights, {}), rules);
            output.write_row(0, solved.values.data());
            how_it_ended.write(converge_report_of(solved.convergence, is_periodic));
            write_report(what_ran, context, solved.convergence.trace);
        });
    });
}

markov_status markov_stationary(const markov_chain *chain, const markov_converge_options *options,
                                const markov_array *distributions,
                                markov_converge_report *converge_report, markov_report *report) {
    return guard([&] {
        const Chain &value = required(chain, "chain").value;
        const auto given = read_struct(options, "options");
        const ConvergeRules rules = read_rules(given);
        const ArrayView output =
            real_matrix_output(distributions, "distributions", 1, value.states());
        const StructOutput how_it_ended(converge_report, "converge_report");
        const StructOutput what_ran(report, "report");

        Progress progress(given.progress, given.user_data);
        progress.notify();
        chain->engine->run(workload_of(value, rules), progress, [&](const Context &context) {
            const Solved solved = stationary_distributions(context, value, rules);
            const bool is_periodic =
                !damping_suffices(value, rules) && value.classes().is_periodic();
            output.write_row(0, solved.values.data());
            how_it_ended.write(converge_report_of(solved.convergence, is_periodic));
            write_report(what_ran, context, solved.convergence.trace);
        });
    });
}
