#include "algorithm/tabulated.hpp"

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

} // namespace

bool needs_table(const Context &context, const Job &job) {
    constexpr Index always_affordable = Index{16} << 20;
    const Data &data = job.data.value;
    const Emission &emission = *job.model.value.emission;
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

Outcome infer_from_table(const Context &context, const Job &job) {
    const Hmm &model = job.model.value;
    const Data &data = job.data.value;
    const Index states = model.states();
    const auto row_of = [states](std::vector<double> &values, Index row) {
        return std::span(values).subspan(row * states, states);
    };
    std::vector<double> table(data.rows() * states);
    for_each_row(context, data.rows(), [&](Index, Index row) {
        model.emission->log_densities(data, row, row_of(table, row));
        data.known().rule_out(row, row_of(table, row));
    });
    const Shape shape{data.rows(), states};
    const Resident<Data> supplied_data(ArrayView(table.data(), MARKOV_FLOAT64, shape, "table"),
                                       starts_of(data), std::nullopt, true, Workers(),
                                       data.covariates());
    GivenParameters none;
    const Resident<Hmm> supplied_model(Hmm{model.initial,
                                           model.transitions,
                                           log_likelihood_family.create({states, ""}, none, false),
                                           {},
                                           model.variation});
    const auto run = [&](Task task, const ArrayView &output) {
        return context.backend.infer(
            context, {task, supplied_model, supplied_data, output, {}, job.warm_up_hint});
    };
    Outcome outcome = run(job.task, job.output);
    if (job.task != Task::expect)
        return outcome;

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
