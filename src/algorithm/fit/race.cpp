#include "algorithm/fit/race.hpp"

#include "algorithm/fit/stop.hpp"

#include <algorithm>
#include <utility>

namespace markov {
namespace {

/// The rounds that each stage adds. The better half goes on to the next.
constexpr std::array<Index, 4> stage_rounds{8, 12, 24, 200};
constexpr Index least_survivors = 2;

} // namespace

void rank(std::vector<Entrant> &entrants) {
    std::ranges::stable_sort(entrants,
                             [](const Entrant &a, const Entrant &b) { return a.beats(b); });
}

void Race::advance(Entrant &entrant, Index rounds) const {
    if (entrant.collapse == Collapse::singular)
        return;
    entrant.run.advance(rounds, tolerance, [&] {
        entrant.collapse = collapse_of(entrant.run.estimate(), pooled, problem.rules);
        return entrant.collapse != Collapse::singular;
    });
}

std::vector<Entrant> Race::run(Index count, const std::function<Hmm(Index)> &start) const {
    std::vector<std::optional<Entrant>> begun(count);
    std::vector<Entrant> entrants;
    const auto enter_begun = [&] {
        for (auto &entrant : std::exchange(begun, {}))
            if (entrant)
                entrants.push_back(std::move(*entrant));
    };
    const auto for_each = [&](Index tasks, const std::function<void(Index)> &task) {
        try {
            if (is_side_by_side)
                return problem.context.pool.run(tasks, problem.context.progress, task);
            for (Index index = 0; index < tasks; ++index)
                task(index);
        } catch (Stop &stop) {
            enter_begun();
            stop.entrants = std::move(entrants);
            throw;
        }
    };
    for_each(count, [&](Index index) {
        begun[index] = Entrant{Run(problem, estimate_of(start(index)), Run::Pace::accelerated)};
        advance(*begun[index], stage_rounds.front());
    });
    enter_begun();
    rank(entrants);

    Index places = count;
    for (const Index rounds : std::span(stage_rounds).subspan(1)) {
        places = std::max(places / 2, least_survivors);
        // A finished run needs no place, and so leaves one to a slower start that may go higher.
        std::vector<Entrant *> survivors;
        for (Entrant &entrant : entrants)
            if (std::ssize(survivors) < places && !entrant.run.meets(tolerance))
                survivors.push_back(&entrant);
        for_each(std::ssize(survivors), [&](Index index) { advance(*survivors[index], rounds); });
        rank(entrants);
    }
    return entrants;
}

} // namespace markov
