#include "algorithm/chain/balance.hpp"
#include "algorithm/chain/mixing_time.hpp"
#include "algorithm/chain/spectrum.hpp"
#include "capi/chain_call.hpp"

using namespace markov;

markov_status markov_reversibility(const markov_chain *chain, double tolerance,
                                   const markov_call_options *options,
                                   markov_balance_report *balance) {
    return guard([&] {
        const Chain &source = required(chain, "chain").value;
        if (!(tolerance >= 0 && tolerance < 1))
            reject("tolerance is ", tolerance, ", but must be at least 0 and below 1");
        const double allowed = tolerance > 0 ? tolerance : 1e-9;
        const auto call = read_struct(options, "options");
        const StructOutput output(&required(balance, "balance"), "balance");

        Progress progress(call.progress, call.user_data);
        progress.notify();
        const Imbalance worst =
            stationary_imbalance(chain->engine->context(progress), source, allowed);
        markov_balance_report value{};
        value.reversible = worst.share <= allowed ? 1 : 0;
        value.imbalance = worst.share;
        value.source = worst.source;
        value.target = worst.target;
        output.write(value);
    });
}

markov_status markov_eigenvalues(const markov_chain *chain, int64_t count,
                                 const markov_spectrum_options *options,
                                 const markov_array *eigenvalues, markov_spectrum_report *spectrum,
                                 markov_report *report) {
    return guard([&] {
        const Chain &source = required(chain, "chain").value;
        if (count < 1 || count > source.states())
            reject("count is ", count, ", but must be from 1 to the chain's ", source.states(),
                   " states");
        const auto given = read_struct(options, "options");
        markov_converge_options limits{};
        limits.tolerance = given.tolerance;
        limits.max_steps = given.max_steps;
        const ConvergeRules rules = read_rules(limits);
        std::optional<ArrayView> output;
        if (eigenvalues != nullptr)
            output = real_matrix_output(eigenvalues, "eigenvalues", count, 2);
        const StructOutput summary(spectrum, "spectrum");
        const StructOutput what_ran(report, "report");

        Progress progress(given.progress, given.user_data);
        progress.notify();
        const Context context = chain->engine->context(progress);
        const Spectrum found = leading_eigenvalues(context, source, count, rules);
        for (Index row = 0; output && row < count; ++row) {
            output->set(row, 0, found.values[row].real());
            output->set(row, 1, found.values[row].imag());
        }
        markov_spectrum_report value{};
        value.converged = found.converged ? 1 : 0;
        value.steps = found.products;
        value.gap = found.gap;
        value.relaxation_time = 1 / found.gap;
        summary.write(value);
        write_report(what_ran, context, {});
    });
}

markov_status markov_mixing_time(const markov_chain *chain, double threshold,
                                 const markov_call_options *options, double *steps,
                                 markov_report *report) {
    return guard([&] {
        const Chain &source = required(chain, "chain").value;
        // A smaller distance would be lost in the rounding of the probabilities.
        constexpr double least_threshold = 1e-12;
        if (threshold != 0 && !(threshold >= least_threshold && threshold < 1))
            reject("threshold is ", threshold, ", but must be at least ", least_threshold,
                   " and below 1");
        const auto call = read_struct(options, "options");
        double &result = required(steps, "steps");
        const StructOutput what_ran(report, "report");

        Progress progress(call.progress, call.user_data);
        progress.notify();
        constexpr Index typical_products = 12;
        // More states than this are refused for their memory, and could overflow.
        const Index states = std::min(source.states(), Index{1} << 20);
        const Workload workload{states, typical_products * states, typical_products,
                                3 * typical_products * states * states * Index{sizeof(double)}};
        chain->engine->run(workload, progress, [&](const Context &context) {
            const MixingTime found = mixing_time(context, source, threshold > 0 ? threshold : 0.25);
            result = found.steps;
            write_report(what_ran, context, found.trace);
        });
    });
}
