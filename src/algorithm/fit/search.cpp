#include "algorithm/fit/search.hpp"

#include "algorithm/fit/effort.hpp"
#include "algorithm/fit/race.hpp"
#include "algorithm/fit/starts.hpp"
#include "algorithm/fit/stop.hpp"

#include <algorithm>

namespace markov {
namespace {

/// Objectives this close count as the same optimum.
constexpr double agreement = 0.01;
/// A gain in one round below which a run is, as a rule, within that of its optimum.
constexpr double race_tolerance = 1e-4;
/// The different optima of a subsample that are tried on all the data, and their rounds there.
constexpr Index most_finalists = 3;
constexpr Index finalist_rounds = 4;
/// The runs that may collapse on their way to convergence before the search settles for one.
constexpr Index most_last_runs = 4;
/// A parameter's error goes as the root of the tolerance, so this gains it two digits.
constexpr double polished_share = 1e-4;
constexpr Index polishing_rounds = 30;
/// For each state, the rows with values that a subsample must hold.
constexpr Index least_sampled_rows = 50;

/// Races the starts, and puts them all in `field`, ranked. It ends with `fraction` of the fit done.
void explore(const Race &race, const Starts &starts, const Effort &effort, double fraction,
             bool is_on_all_data, std::vector<Entrant> &field) {
    Progress &progress = race.problem.context.progress;
    const Index most_starts = effort.fresh_starts + effort.generations * effort.regrouped_starts;
    const auto admit = [&](std::vector<Entrant> entrants) {
        std::ranges::move(entrants, std::back_inserter(field));
        rank(field);
        progress.advance_to(fraction * static_cast<double>(field.size()) /
                            static_cast<double>(most_starts));
        if (is_on_all_data && field.front().collapse == Collapse::none)
            progress.set_fit(0, field.front().run.log_likelihood());
    };
    admit(race.run(effort.fresh_starts, [&](Index number) { return starts.fresh(number); }));
    Index failures = 0;
    for (Index generation = 0; generation < effort.generations && failures < effort.patience;
         ++generation) {
        const Allocation allocation = starts.allocate(field.front().run.estimate());
        auto entrants = race.run(effort.regrouped_starts, [&](Index index) {
            return starts.regrouped(std::ssize(field) + index, allocation);
        });
        failures = entrants.front().beats(field.front(), agreement) ? 0 : failures + 1;
        admit(std::move(entrants));
    }
}

/// Moves a model a little towards `neutral`, so that the values that a subsample lacked are
/// possible under it.
Hmm widened(const Hmm &model, const Hmm &neutral, double share) {
    auto parameters = model.parameters();
    const auto targets = neutral.parameters();
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        const std::string &name = parameters[index].name;
        if (is_of_logit(name) || (!model.emission->units(name).empty() &&
                                  name.find("probabilities") == std::string::npos))
            continue; // Only probabilities and rates can rule a value out.
        auto &values = parameters[index].values;
        std::ranges::transform(values, targets[index].values, values.begin(),
                               [&](double from, double to) { return std::lerp(from, to, share); });
    }
    return with_values(model, parameters, true);
}

/// A run on all the data from where one on a subsample has come to.
Entrant promoted(const Entrant &entrant, const Problem &problem, const Hmm &neutral) {
    const double share = 1 / static_cast<double>(problem.rows());
    Estimate start = estimate_of(with_initial_rule(
        widened(entrant.run.estimate().model(), neutral, share), problem.initial));
    return {Run(problem, std::move(start), Run::Pace::accelerated)};
}

/// Finds the best different optima of a subsample, ranked after a few rounds on all the data.
void promote(const std::vector<Entrant> &field, const Race &final_race, const Hmm &neutral,
             std::vector<Entrant> &finalists) {
    const Entrant *latest = nullptr;
    for (const Entrant &entrant : field) {
        if (latest != nullptr &&
            (std::ssize(finalists) == most_finalists || !latest->beats(entrant, 1)))
            continue;
        latest = &entrant;
        finalists.push_back(promoted(entrant, final_race.problem, neutral));
        final_race.advance(finalists.back(), finalist_rounds);
    }
    rank(finalists);
}

/// `field` has the winning start first.
StartCounts tally(const std::vector<Entrant> &field) {
    StartCounts counts{std::ssize(field), 0, 0};
    for (const Entrant &entrant : field) {
        const double gap = field.front().run.objective() - entrant.run.objective();
        counts.agreeing += std::abs(gap) <= agreement ? 1 : 0;
        counts.collapsed += entrant.collapse != Collapse::none ? 1 : 0;
    }
    return counts;
}

/// Carries the leader to convergence, or the next in line if it collapses on the way.
void finish(std::vector<Entrant> &field, const Race &race, const SearchOptions &options,
            double fraction, const StartCounts &counts) {
    const Problem &problem = race.problem;
    for (Index attempt = 1;; ++attempt) {
        Entrant &leader = field.front();
        carry_on(problem, leader.run, problem.max_rounds, options.tolerance, fraction,
                 options.checkpoints, counts);
        leader.collapse = collapse_of(leader.run.estimate(), race.pooled, problem.rules);
        const bool is_displaced = std::ranges::any_of(
            field, [&](const Entrant &other) { return other.collapse < leader.collapse; });
        if (!is_displaced || attempt == most_last_runs)
            return;
        rank(field);
    }
}

/// Takes a run that has converged a little further, unless that could use up its rounds.
void polish(Run &run, const Problem &problem, double tolerance) {
    if (!run.meets(tolerance) || run.rounds() + 2 * polishing_rounds > problem.max_rounds)
        return;
    const auto announce = [&] {
        announce_round(problem, run, tolerance, 1);
        return true;
    };
    run.advance(polishing_rounds, polished_share * tolerance, announce);
    // It may have ended on a jump, which says nothing of convergence.
    run.advance(problem.max_rounds, tolerance, announce);
}

/// The rows that the starts race on. Null means the problem's own, if they are all there are.
std::unique_ptr<Resident<Data>> rows_to_search(const Problem &problem, const Hmm &neutral,
                                               Index rows, std::uint64_t seed) {
    Fleet &fleet = *problem.fleet;
    if (rows == problem.rows() && !fleet.is_spread())
        return nullptr;
    // A refusal must name the place in the caller's data.
    Estimate whole = estimate_of(neutral);
    evaluate(problem, Task::score, whole);
    for (;; rows = 8 * rows < problem.rows() ? 4 * rows : problem.rows()) {
        auto sample = fleet.subsample(rows, seed);
        // Gaps may have left it too little to tell the states apart.
        if (rows == problem.rows() ||
            neutral.emission->scored_rows(sample->value) >= least_sampled_rows * neutral.states())
            return sample;
        if (!fleet.is_spread())
            return nullptr;
    }
}

/// Carries on the last run of a search. Gives nothing if it collapses: which run was next in line
/// is then found by searching again.
std::optional<Found> resume(const Race &race, const SearchOptions &options, double fraction,
                            bool polishes) {
    const Problem &problem = race.problem;
    const Checkpoint &saved = *options.checkpoints.resumed;
    Found found{Run(problem, saved.run, Run::Pace::accelerated), saved.counts, saved.run.rounds};
    try {
        if (saved.is_final) {
            announce_round(problem, found.run, options.tolerance, 1);
            return found;
        }
        carry_on(problem, found.run, problem.max_rounds, options.tolerance, fraction,
                 options.checkpoints, found.counts);
        if (collapse_of(found.run.estimate(), race.pooled, problem.rules) != Collapse::none)
            return std::nullopt;
        if (polishes)
            polish(found.run, problem, options.tolerance);
        options.checkpoints.save(found.run, found.counts, found.run.meets(options.tolerance));
    } catch (const Stop &) {
        // The run is at its last whole round.
    }
    return found;
}

/// The fit of wholly labelled data, if one round settles it.
std::optional<Found> settle(const Problem &problem, const Starts &starts, const Hmm &neutral,
                            const SearchOptions &options) {
    const Hmm start = widened(starts.fresh(0), neutral, 1 / static_cast<double>(problem.rows()));
    Run run(problem, estimate_of(with_initial_rule(start, problem.initial)), Run::Pace::plain);
    run.advance(1, options.tolerance, [] { return true; });
    if (!run.meets(options.tolerance))
        return std::nullopt;
    options.checkpoints.save(run, {}, true);
    try {
        announce_round(problem, run, options.tolerance, 0);
    } catch (const Stop &) {
        // The model is already there to keep.
    }
    return Found{std::move(run), {}};
}

} // namespace

Found search(const Problem &problem, const Hmm &neutral, const SearchOptions &options) {
    const Effort effort = plan_effort(neutral, problem.rows(), options.starts);
    const auto sample = rows_to_search(problem, neutral, effort.rows, options.seed);
    Problem searched{problem.context,    sample ? *sample : problem.data,
                     problem.rules,      problem.initial,
                     problem.max_rounds, problem.least_probability};
    const bool is_on_all_data = searched.rows() == problem.rows();
    const double share = static_cast<double>(searched.rows()) / static_cast<double>(problem.rows());
    searched.rules.priors = problem.rules.priors.scaled(share);
    const Starts starts(searched, neutral, options.seed);
    const Race race{searched, starts.pooled(), std::max(race_tolerance, options.tolerance * share),
                    effort.has_small_passes && problem.context.backend.overlaps_jobs()};
    const Race final_race{is_on_all_data ? searched : problem, starts.pooled(), options.tolerance,
                          false};
    const double fraction = 0.3 + 0.6 * share;
    const bool polishes = is_on_all_data && options.may_polish && effort.has_small_passes;
    if (auto found = options.checkpoints.resumed ? resume(final_race, options, fraction, polishes)
                     : problem.is_labelled()     ? settle(problem, starts, neutral, options)
                                                 : std::nullopt)
        return std::move(*found);

    problem.fleet->search_alone();
    std::vector<Entrant> field;
    std::vector<Entrant> finalists;
    std::vector<Entrant> &last = is_on_all_data ? field : finalists;
    try {
        explore(race, starts, effort, fraction, is_on_all_data, field);
        if (!is_on_all_data)
            promote(field, final_race, neutral, finalists);
        finish(last, final_race, options, fraction, tally(field));
        Run &run = last.front().run;
        if (polishes)
            polish(run, searched, options.tolerance);
        options.checkpoints.save(run, tally(field), run.meets(options.tolerance));
    } catch (Stop &stop) {
        std::ranges::move(stop.entrants, std::back_inserter(field));
        if (field.empty())
            throw;
        rank(field);
        rank(finalists);
        if (last.empty())
            finalists.push_back(promoted(field.front(), problem, neutral));
    }
    return {last.front().run, tally(field)};
}

} // namespace markov
