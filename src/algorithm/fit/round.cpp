#include "algorithm/fit/round.hpp"

#include "algorithm/chain/weights.hpp"
#include "algorithm/fit/prior.hpp"
#include "algorithm/fit/stationary.hpp"
#include "algorithm/inference.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

/// Each pass brings a pivot about 16 digits closer to its mean.
constexpr int most_recentrings = 2;

/// Gathers the statistics again while they would cancel, and returns the pivots that they are
/// about.
Pivots recentre(const Problem &problem, Estimate &estimate) {
    Pivots pivots;
    for (int pass = 0; pass < most_recentrings; ++pass) {
        Pivots better =
            estimate.model().emission->better_pivots(estimate.statistics.emission(), pivots);
        if (better.empty())
            break;
        pivots = std::move(better);
        Context exact = problem.context;
        exact.precision = Precision::float64;
        Outcome outcome = infer(exact, {Task::expect, *estimate.resident, problem.data, ArrayView(),
                                        pivots, estimate.trace.warm_up});
        require_possible(outcome);
        estimate.statistics = std::move(outcome.statistics);
    }
    return pivots;
}

/// The distributions that best explain `counts`. A row without counts stays as it is in `rows`.
std::vector<double> proportions(std::span<const double> counts, std::vector<double> rows,
                                Index states, double least) {
    for (Index first = 0; first < std::ssize(counts); first += states) {
        const auto row = counts.subspan(first, states);
        if (std::reduce(row.begin(), row.end()) < least_usable_weight)
            continue;
        std::ranges::copy(row, &rows[first]);
        make_distributions(std::span(rows).subspan(first, states), states, least);
    }
    return rows;
}

std::vector<double> occupancy(Statistics &statistics, Index states) {
    std::vector<double> rows(statistics.initial().begin(), statistics.initial().end());
    for (Index from = 0; from < states; ++from)
        for (Index to = 0; to < states; ++to)
            rows[to] += statistics.transitions()[from * states + to];
    return rows;
}

} // namespace

Estimate estimate_of(Hmm model) {
    return {std::make_shared<Resident<Hmm>>(std::move(model))};
}

void evaluate(const Problem &problem, Task task, Estimate &estimate) {
    problem.context.progress.poll();
    Outcome outcome = infer(problem.context, {task, *estimate.resident, problem.data, ArrayView(),
                                              Pivots(), estimate.trace.warm_up});
    require_possible(outcome);
    estimate.log_likelihood = total_score(outcome);
    estimate.objective =
        estimate.log_likelihood + log_prior(estimate.model(), problem.rules.priors);
    estimate.statistics = std::move(outcome.statistics);
    estimate.trace = outcome.trace;
}

Estimate maximise(const Problem &problem, Estimate &from) {
    const Pivots pivots = recentre(problem, from);
    Hmm model = from.model();
    std::optional<Statistics> padded;
    if (!problem.rules.priors.empty())
        padded = with_pseudo_counts(from.statistics, model, problem.rules.priors);
    Statistics &statistics = padded ? *padded : from.statistics;
    const Index states = model.states();
    const double least = problem.least_probability;

    const EmissionUpdate update =
        model.emission->maximise(problem.data.value, statistics.emission(), pivots, problem.rules);
    model.emission = update.emission;
    if (problem.initial == MARKOV_INITIAL_FREE && !problem.rules.fixed.contains("initial"))
        model.initial = proportions(statistics.initial(), model.initial, states, least);
    if (!problem.rules.fixed.contains("transitions")) {
        auto rows =
            proportions(statistics.transitions(), model.transitions->read_all(), states, least);
        if (problem.initial == MARKOV_INITIAL_STATIONARY)
            maximise_stationary(statistics, std::move(rows), least, model);
        else
            model.transitions = make_transitions(rows, states, model.transitions->workers());
    }

    Estimate next = estimate_of(std::move(model));
    next.occupancy = occupancy(from.statistics, states);
    next.unused_states = update.unused_states;
    next.floored_states = update.floored_states;
    next.ridged_states = update.ridged_states;
    next.trace.warm_up = from.trace.warm_up;
    return next;
}

void make_distributions(std::span<double> weights, Index row_length, double least) {
    normalise_rows(weights, row_length);
    if (least == 0)
        return;
    for (double &probability : weights)
        probability = std::max(probability, least);
    normalise_rows(weights, row_length);
}

std::shared_ptr<const Transitions> make_transitions(std::span<const double> rows, Index states,
                                                    const Workers &workers) {
    return std::make_shared<Transitions>(
        ArrayView(rows.data(), MARKOV_FLOAT64, {states, states}, "transitions"),
        Transitions::Reading{.workers = workers});
}

Hmm with_initial_rule(Hmm model, markov_initial initial) {
    if (initial == MARKOV_INITIAL_UNIFORM)
        std::ranges::fill(model.initial, 1 / static_cast<double>(model.states()));
    if (initial == MARKOV_INITIAL_STATIONARY) {
        model.initial = sole_stationary_distribution(*model.transitions);
        if (model.initial.empty())
            reject("options.initial is stationary, but the transitions of options.start have "
                   "several closed classes, and so no single stationary distribution");
    }
    return model;
}

} // namespace markov
