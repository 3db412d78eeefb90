#include "algorithm/fit/round.hpp"

#include "algorithm/chain/weights.hpp"
#include "algorithm/fit/logit.hpp"
#include "algorithm/fit/prior.hpp"
#include "algorithm/fit/stationary.hpp"
#include "algorithm/inference.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

/// Each pass brings a pivot about 16 digits closer to its mean.
constexpr int most_recentrings = 2;

PassTotals pass_over(const Problem &problem, const Context &context, const Job &job) {
    return problem.fleet != nullptr ? problem.fleet->pass(context, job) : own_pass(context, job);
}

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
        const Job job{Task::expect, *estimate.resident,    problem.data, ArrayView(),
                      pivots,       estimate.trace.warm_up};
        estimate.statistics = pass_over(problem, in_float64(problem.context), job).statistics;
    }
    return pivots;
}

/// Makes `row` the distribution that best explains `counts`. Without any it stays as it is.
void set_proportions(std::span<const double> counts, std::span<double> row, double least) {
    if (std::reduce(counts.begin(), counts.end()) < least_usable_weight)
        return;
    std::ranges::copy(counts, row.begin());
    make_distributions(row, std::ssize(row), least);
}

/// The entries of `transitions`, with each row set to the proportions of its counts.
std::vector<double> proportions(std::span<const double> counts, const Transitions &transitions,
                                double least) {
    std::vector<double> rows = transitions.read_entries();
    for (Index from = 0; from < transitions.states(); ++from) {
        const Index first = transitions.first_entry(from);
        const Index length = transitions.first_entry(from + 1) - first;
        set_proportions(counts.subspan(first, length), std::span(rows).subspan(first, length),
                        least);
    }
    return rows;
}

std::shared_ptr<const Variation> improved(const Problem &problem, const Variation &variation,
                                          Statistics &statistics) {
    if (variation.is_logit())
        return improve_logit(variation, problem.data.value.covariates(), statistics,
                             problem.rules.fixed.contains(slopes_name));
    std::vector<Parameter> parameters = variation.parameters();
    const std::span rows(parameters.front().values);
    const Index states = variation.states();
    for (Index first = 0; first < std::ssize(rows); first += states)
        set_proportions(statistics.variation().subspan(first, states), rows.subspan(first, states),
                        problem.least_probability);
    return std::make_shared<Variation>(std::move(parameters));
}

std::vector<double> occupancy(Statistics &statistics, const Transitions &transitions) {
    std::vector<double> rows(statistics.initial().begin(), statistics.initial().end());
    for (Index from = 0, entry = 0; from < transitions.states(); ++from)
        for (; entry < transitions.first_entry(from + 1); ++entry)
            rows[transitions.target(from, entry)] += statistics.transitions()[entry];
    return rows;
}

} // namespace

Estimate estimate_of(Hmm model) {
    return {std::make_shared<Resident<Hmm>>(std::move(model))};
}

void evaluate(const Problem &problem, Task task, Estimate &estimate) {
    problem.context.progress.poll();
    PassTotals pass = pass_over(
        problem, problem.context,
        {task, *estimate.resident, problem.data, ArrayView(), Pivots(), estimate.trace.warm_up});
    estimate.log_likelihood = pass.log_likelihood;
    estimate.objective =
        estimate.log_likelihood + log_prior(estimate.model(), problem.rules.priors);
    estimate.statistics = std::move(pass.statistics);
    estimate.trace = pass.trace;
}

Estimate maximise(const Problem &problem, Estimate &from) {
    const Pivots pivots = recentre(problem, from);
    Hmm model = from.model();
    std::optional<Statistics> padded;
    if (!problem.rules.priors.empty())
        padded = with_pseudo_counts(from.statistics, model, problem.rules.priors);
    Statistics &statistics = padded ? *padded : from.statistics;
    const double least = problem.least_probability;

    const EmissionUpdate update =
        model.emission->maximise(problem.data.value, statistics.emission(), pivots, problem.rules);
    model.emission = update.emission;
    if (problem.initial == MARKOV_INITIAL_FREE && !problem.rules.fixed.contains("initial"))
        set_proportions(statistics.initial(), model.initial, least);
    const bool moves_transitions = !problem.rules.fixed.contains("transitions");
    if (moves_transitions && model.variation) {
        model.vary(improved(problem, *model.variation, statistics));
    } else if (moves_transitions) {
        auto rows = proportions(statistics.transitions(), *model.transitions, least);
        if (problem.initial == MARKOV_INITIAL_STATIONARY)
            maximise_stationary(statistics, std::move(rows), least, model);
        else
            model.transitions = model.transitions->with_entries(rows);
    }

    Estimate next = estimate_of(std::move(model));
    next.occupancy = occupancy(from.statistics, *from.model().transitions);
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

std::shared_ptr<const Transitions> make_transitions(std::span<const double> rows, Index states) {
    return std::make_shared<Transitions>(
        ArrayView(rows.data(), MARKOV_FLOAT64, {states, states}, "transitions"),
        Transitions::Reading());
}

Hmm with_initial_rule(Hmm model, markov_initial initial) {
    if (initial == MARKOV_INITIAL_UNIFORM)
        std::ranges::fill(model.initial, 1 / static_cast<double>(model.states()));
    if (initial == MARKOV_INITIAL_STATIONARY) {
        model.require_fixed_transitions("a stationary options.initial");
        model.transitions->require_dense("options.initial is stationary, which");
        model.initial = sole_stationary_distribution(*model.transitions);
        if (model.initial.empty())
            reject("options.initial is stationary, but the transitions of options.start have "
                   "several closed classes, and so no single stationary distribution");
    }
    return model;
}

} // namespace markov
