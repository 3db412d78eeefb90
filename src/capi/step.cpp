#include "algorithm/chain/step.hpp"
#include "capi/chain_call.hpp"

using namespace markov;

namespace {

Workload step_workload(Index states, Index vectors, Index steps) {
    const StepPlan plan = plan_steps(states, vectors, steps);
    // More than this is never finished, and could overflow.
    const Index serial = plan.squarings + std::min(plan.last_steps, Index{1} << 30);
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
        const ArrayView output = checked_output(result, "result", vectors, states);
        const StructOutput what_ran(report, "report");
        auto weights = read_weights(given, output);

        Progress progress(call.progress, call.user_data);
        progress.notify();
        const Context context =
            chain->engine->context(step_workload(states, vectors, steps), progress);
        const Trace trace = step(context, chain->value.links(), weights, steps);
        for (Index row = 0; row < vectors; ++row)
            output.write_row(row, &weights[row * states]);
        write_report(what_ran, context, trace);
    });
}
