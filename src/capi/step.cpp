#include "algorithm/chain/step.hpp"
#include "capi/chain_call.hpp"

using namespace markov;

namespace {

Workload step_workload(const Chain &chain, Index vectors, Index steps) {
    const Index states = chain.states();
    const StepPlan plan = plan_steps(chain, vectors, steps);
    // More than this is never finished, and could overflow.
    const Index serial = plan.squarings + std::min(plan.last_steps, Index{1} << 30);
    if (plan.squarings == 0)
        return repeated_products(chain.links().value, serial, vectors);
    const Index rows_moved = states * (1 + 3 * plan.squarings) + 2 * vectors;
    return {states, plan.squarings * states + serial * vectors, serial,
            rows_moved * states * Index{sizeof(double)}};
}

} // namespace

markov_status markov_step(const markov_chain *chain, const markov_array *start, int64_t steps,
                          const markov_call_options *options, const markov_array *result,
                          markov_report *report) {
    return guard([&] {
        const Index states = required(chain, "chain").value.states();
        const ArrayView given(start, "start");
        const Index vectors = count_vectors(given, states);
        if (steps < 0)
            reject("steps is ", steps, ", but must not be negative");
        const auto call = read_struct(options, "options");
        const ArrayView output = real_matrix_output(result, "result", vectors, states);
        const StructOutput what_ran(report, "report");
        const Workers &workers = chain->value.links().value.workers();
        const AlignedArray<double> memory(vectors * states);
        const std::span weights(memory.data(), memory.size());
        read_weights(given, output, weights, workers);

        Progress progress(call.progress, call.user_data);
        progress.notify();
        const Workload workload = step_workload(chain->value, vectors, steps);
        chain->engine->run(workload, progress, [&](const Context &context) {
            // The device may have left them part of the way.
            if (has_fallen_back(context))
                read_weights(given, output, weights, workers);
            const Trace trace = step(context, chain->value, weights, steps);
            write_weights(weights, output, workers);
            write_report(what_ran, context, trace);
        });
    });
}
