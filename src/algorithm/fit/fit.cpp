#include "algorithm/fit/fit.hpp"

#include "algorithm/fit/search.hpp"
#include "algorithm/fit/stop.hpp"
#include "model/families/mixture.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

/// The search's floor on the chain's probabilities. It costs far less likelihood than the default
/// tolerance, and keeps every pass on the fast path: scaled, in time chunks, and in float32.
constexpr double least_searched_probability = 1e-12;

Index observed_rows(const Emission &emission, const Data &data) {
    const Index rows = emission.scored_rows(data);
    if (rows == 0 && data.moments().observed_rows > 0)
        reject("observations has no rows to fit: none has its response, its regressors and its ",
               emission.lags(), " lags all present");
    if (rows == 0)
        reject("observations has no values to fit: ",
               data.rows() == 0 ? "there are no rows" : "all are missing");
    return rows;
}

double tolerance_of(const Context &context, const Data &data, const FitOptions &options) {
    const double per_row = context.precision == Precision::float32 ? 1e-6 : 1e-9;
    return options.tolerance != 0 ? options.tolerance : per_row * static_cast<double>(data.rows());
}

Hmm in_stable_order(const Hmm &model) {
    std::vector<Index> order(model.states());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](Index state) { return model.emission->location(state); });
    return with_states_reordered(model, order);
}

/// Everything but the counts of starts.
Fit summarise(const Run &run, Index rows, double tolerance, const FitOptions &options) {
    const Estimate &estimate = run.estimate();
    Fit fit{estimate.model(), {}, estimate.trace};
    markov_fit_report &report = fit.report;
    for (const Parameter &parameter : fit.model.parameters()) {
        const bool is_tied = parameter.name == "initial" && options.initial != MARKOV_INITIAL_FREE;
        if (!is_tied && !options.rules.fixed.contains(parameter.name))
            report.free_parameters += parameter.degrees_of_freedom;
    }
    const auto freedom = static_cast<double>(report.free_parameters);
    report.log_likelihood = run.log_likelihood();
    report.aic = 2 * freedom - 2 * report.log_likelihood;
    report.bic = freedom * std::log(static_cast<double>(rows)) - 2 * report.log_likelihood;
    report.rounds = run.rounds();
    report.converged = run.meets(tolerance) ? 1 : 0;
    report.unused_states = estimate.unused_states;
    report.floored_states = estimate.floored_states;
    report.ridged_states = estimate.ridged_states;
    return fit;
}

} // namespace

Hmm neutral_model(const Family &family, const EmissionForm &form, const Data &data) {
    auto emission = family.neutral(form, data);
    const Index states = emission->states();
    const double share = 1 / static_cast<double>(states);
    return {std::vector(states, share),
            make_transitions(std::vector(states * states, share), states), std::move(emission),
            Names()};
}

Fit fit_by_search(const Context &context, const Hmm &neutral, const Resident<Data> &data,
                  const FitOptions &options) {
    const Index rows = observed_rows(*neutral.emission, data.value);
    const double tolerance = tolerance_of(context, data.value, options);
    Problem problem{context, data, options.rules, options.initial, options.max_rounds};
    problem.least_probability = least_searched_probability;
    const bool may_polish = options.tolerance == 0 && context.precision == Precision::float64;
    const Found found =
        search(problem, neutral, {options.seed, options.starts, tolerance, may_polish});
    Fit fit = summarise(found.run, rows, tolerance, options);
    if (const Mixture *mixture = as_mixture(*fit.model.emission))
        fit.model.emission = mixture->in_stable_order(options.rules.priors);
    if (options.rules.priors.treat_states_alike() && data.value.known().empty())
        fit.model = in_stable_order(fit.model);
    fit.report.starts = found.starts;
    fit.report.agreeing_starts = found.agreeing_starts;
    fit.report.collapsed_starts = found.collapsed_starts;
    return fit;
}

Fit fit_from(const Context &context, const Resident<Hmm> &start, const Resident<Data> &data,
             const FitOptions &options) {
    const Index rows = observed_rows(*start.value.emission, data.value);
    const double tolerance = tolerance_of(context, data.value, options);
    const Problem problem{context, data, options.rules, options.initial, options.max_rounds};
    Hmm constrained = with_initial_rule(start.value, options.initial);
    // The caller's own model may have its copy on the device already.
    const std::shared_ptr<const Resident<Hmm>> borrowed(std::shared_ptr<void>(), &start);
    Run run(problem,
            constrained.initial == start.value.initial ? Estimate{borrowed}
                                                       : estimate_of(std::move(constrained)),
            Run::Pace::plain);
    const auto announce = [&] {
        announce_round(problem, run, tolerance, 0);
        return true;
    };
    try {
        announce();
        run.advance(options.max_rounds - (options.scores_result ? 0 : 1), tolerance, announce);
    } catch (const Stop &) {
        // The run is at its last whole round.
    }
    if (!options.scores_result && !run.meets(tolerance))
        return {run.next_model(), {}, run.estimate().trace};
    Fit fit = summarise(run, rows, tolerance, options);
    fit.report.starts = fit.report.agreeing_starts = 1;
    return fit;
}

} // namespace markov
