#include "algorithm/chain/converge.hpp"
#include "algorithm/chain/step.hpp"
#include "algorithm/chain/weights.hpp"
#include "capi/arguments.hpp"

using namespace markov;

namespace {

/// The vectors in `start`: itself, or its rows.
Index count_vectors(const ArrayView &start, Index states) {
    if (start.rank() == 2 && start.columns() == states)
        return start.rows();
    if (start.rank() != 1 || start.rows() != states)
        reject("start has shape ", shape_text(start.shape()), ", but the chain has ", states,
               " states, so it must be a vector of ", states, " or a matrix with ", states,
               " columns");
    return 1;
}

ArrayView checked_output(const markov_array *array, std::string_view name, Index vectors,
                         Index states) {
    const auto output = ArrayView::output(array, name);
    output.require_reals();
    return output.as_matrix(vectors, states);
}

/// Reads the rows that `output` will receive. One state may come to hold a row's whole total.
std::vector<double> read_weights(const ArrayView &start, const ArrayView &output) {
    const Index states = output.columns();
    const ArrayView rows = start.as_matrix(output.rows(), states);
    const double largest = output.type() == MARKOV_FLOAT32 ? std::numeric_limits<float>::max()
                                                           : std::numeric_limits<double>::max();
    std::vector<double> weights(rows.size());
    for (Index row = 0; row < rows.rows(); ++row) {
        const auto vector = std::span(weights).subspan(row * states, states);
        rows.read_row(row, vector.data());
        for (Index state = 0; state < states; ++state)
            if (!(vector[state] >= 0 && vector[state] < infinity))
                reject(start.place(row * states + state), " is ", vector[state],
                       ", but a weight must be finite and not negative");
        if (const double total = l1_norm(vector); total > largest)
            reject("start", rows.rows() > 1 ? text("[", row, "]") : "", " sums to ", total,
                   ", which is too large for the type of ", output.name());
    }
    return weights;
}

ConvergeRules read_rules(const markov_converge_options &options) {
    if (options.method < MARKOV_CONVERGE_AUTO || options.method > MARKOV_CONVERGE_ITERATION)
        reject("options.method is ", options.method, ", which is no markov_converge_method");
    if (!(options.tolerance >= 0 && options.tolerance < infinity))
        reject("options.tolerance is ", options.tolerance, ", but must be finite and not negative");
    if (options.max_steps < 0)
        reject("options.max_steps is ", options.max_steps, ", but must not be negative");
    ConvergeRules rules{static_cast<markov_converge_method>(options.method)};
    if (options.tolerance > 0)
        rules.tolerance = options.tolerance;
    if (options.max_steps > 0)
        rules.most_products = options.max_steps;
    return rules;
}

Workload step_workload(Index states, Index vectors, Index steps) {
    const StepPlan plan = plan_steps(states, vectors, steps);
    // More than this is never finished, and could overflow.
    const Index serial = plan.squarings + std::min(plan.last_steps, Index{1} << 30);
    const Index rows_moved = states * (1 + 3 * plan.squarings) + 2 * vectors;
    return {states, plan.squarings * states + serial * vectors, serial,
            rows_moved * states * Index{sizeof(double)}};
}

/// Elimination gives the back end nothing to do.
Workload converge_workload(Index states, bool iterates) {
    constexpr Index typical_products = 64;
    return iterates ? step_workload(states, 1, typical_products) : Workload{states};
}

} // namespace

markov_status markov_chain_create(markov_engine *engine, const markov_array *transitions,
                                  const markov_chain_options *options, markov_chain **chain) {
    return guard([&] {
        const auto &owner = required(engine, "engine").engine;
        auto &result = required(chain, "chain");
        const auto given = read_struct(options, "options");
        result = new markov_chain(owner, ArrayView(transitions, "transitions"),
                                  {.normalise = given.normalise != 0,
                                   .borrow = given.borrow != 0,
                                   .workers = workers_of(owner)});
    });
}

void markov_chain_destroy(markov_chain *chain) {
    delete chain;
}

markov_status markov_chain_states(const markov_chain *chain, int64_t *states) {
    return guard(
        [&] { required(states, "states") = required(chain, "chain").resident.value.states(); });
}

markov_status markov_step(const markov_chain *chain, const markov_array *start, int64_t steps,
                          const markov_call_options *options, const markov_array *result,
                          markov_report *report) {
    return guard([&] {
        const Index states = required(chain, "chain").resident.value.states();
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
        const Trace trace = step(context, chain->resident, weights, steps);
        for (Index row = 0; row < vectors; ++row)
            output.write_row(row, &weights[row * states]);
        write_report(what_ran, context, trace);
    });
}

markov_status markov_converge(const markov_chain *chain, const markov_array *start,
                              const markov_converge_options *options,
                              const markov_array *distribution,
                              markov_converge_report *converge_report, markov_report *report) {
    return guard([&] {
        const Transitions &transitions = required(chain, "chain").resident.value;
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
            converge_workload(states, begins_by_iterating(reach, rules)), progress);
        const LongRun found = converge(context, chain->resident, reach, std::move(weights), rules);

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
