#include "algorithm/tabulated.hpp"

#include "algorithm/network/hybrid.hpp"
#include "model/families/families.hpp"

#include <algorithm>

namespace markov {
namespace {

/// Fixed, so that sums do not depend on the threads.
constexpr Index stripes = 32;

/// Runs visit(stripe, row) for every row.
template <class Visit>
void for_each_row(const Context &context, Index rows, const Visit &visit) {
    context.pool.run(stripes, context.progress, [&](Index stripe) {
        for (Index row = rows * stripe / stripes; row < rows * (stripe + 1) / stripes; ++row) {
            visit(stripe, row);
            context.progress.poll();
        }
    });
}

std::vector<Index> starts_of(const Data &data) {
    std::vector<Index> starts(data.sequences() + 1);
    for (Index sequence = 0; sequence <= data.sequences(); ++sequence)
        starts[sequence] = data.start(sequence);
    return starts;
}

/// Whether a network's inputs stay whole on a device. Otherwise they pass through it in batches.
bool is_worth_keeping(const Context &context, const Data &data) {
    constexpr Index most_kept_bytes = Index{1} << 30;
    const Index budget = context.tuning.device_memory;
    return data.values().size() * Index{sizeof(double)} <=
           (budget > 0 ? budget / 2 : most_kept_bytes);
}

} // namespace

bool needs_table(const Context &context, const Job &job) {
    constexpr Index always_affordable = Index{16} << 20;
    const Data &data = job.data.value;
    const Emission &emission = *job.model.value.emission;
    if (as_network(emission) != nullptr)
        return true;
    if (!emission.uses_patterns(data))
        return false;
    // A state's block holds about two squares of the columns.
    const Index pattern_bytes = std::ssize(data.patterns().observed_columns()) * emission.states() *
                                std::max<Index>(emission.components(), 1) * 2 *
                                (data.columns() + 1) * (data.columns() + 1) * Index{sizeof(double)};
    const Index row_bytes = (data.columns() + emission.states()) * Index{sizeof(double)};
    const Index budget = context.tuning.device_memory;
    return pattern_bytes > std::max(always_affordable, 2 * data.rows() * row_bytes) ||
           (budget > 0 && pattern_bytes > budget / 2);
}

Hmm with_supplied_densities(const Hmm &model) {
    GivenParameters none;
    return {model.initial, model.transitions,
            log_likelihood_family.create({model.states(), ""}, none, false), Names(),
            model.variation};
}

Resident<Data> as_supplied_data(const Context &context, std::span<double> table, const Data &data,
                                Index states) {
    if (!data.known().empty())
        for_each_row(context, data.rows(), [&](Index, Index row) {
            data.known().rule_out(row, table.subspan(row * states, states));
        });
    return Resident<Data>(ArrayView(table.data(), MARKOV_FLOAT64, {data.rows(), states}, "table"),
                          starts_of(data), std::nullopt, true, Workers(), data.covariates());
}

Outcome infer_from_table(const Context &context, const Job &job) {
    const Hmm &model = job.model.value;
    const Data &data = job.data.value;
    const Index states = model.states();
    const auto row_of = [states](std::vector<double> &values, Index row) {
        return std::span(values).subspan(row * states, states);
    };
    std::vector<double> table;
    Precision table_precision = Precision::float64;
    if (const NetworkEmission *network = as_network(*model.emission)) {
        const auto calculator = context.backend.calculator(context);
        table_precision = calculator->precision();
        table = network_table(*calculator, context.progress, *network, job.model.copies,
                              observed_rows(*network, job.data, is_worth_keeping(context, data)));
    } else {
        table.resize(data.rows() * states);
        for_each_row(context, data.rows(), [&](Index, Index row) {
            model.emission->log_densities(data, row, row_of(table, row));
        });
    }
    const Resident<Data> supplied_data = as_supplied_data(context, table, data, states);
    const Resident<Hmm> supplied_model(with_supplied_densities(model));
    const auto run = [&](Task task, const ArrayView &output) {
        return context.backend.infer(
            context, {task, supplied_model, supplied_data, output, {}, job.warm_up_hint});
    };
    Outcome outcome = run(job.task, job.output);
    if (table_precision == Precision::float32)
        outcome.trace.precision = table_precision;
    if (job.task != Task::expect || model.emission->statistics_per_state() == 0)
        return outcome;

    const Shape shape{data.rows(), states};
    std::vector<double> weights(table.size());
    run(Task::smooth, ArrayView(weights.data(), MARKOV_FLOAT64, shape, "weights"));
    std::vector<Statistics> parts(stripes, Statistics(model));
    for_each_row(context, data.rows(), [&](Index stripe, Index row) {
        model.emission->accumulate(data, row, row_of(weights, row), job.pivots,
                                   parts[stripe].emission());
    });
    Statistics statistics(model);
    for (const auto part : {&Statistics::initial, &Statistics::transitions, &Statistics::variation})
        std::ranges::copy((outcome.statistics.*part)(), (statistics.*part)().begin());
    for (const Statistics &part : parts)
        statistics.add(part);
    outcome.statistics = std::move(statistics);
    return outcome;
}

} // namespace markov
