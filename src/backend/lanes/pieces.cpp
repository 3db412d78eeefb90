#include "backend/lanes/pieces.hpp"

#include <algorithm>

namespace markov {

Verdict run_in_pieces(const Job &job, Precision precision, Sweeper &sweeper, const Plan &plan,
                      Index first, Index end, Outcome &outcome) {
    const Hmm &model = job.model.value;
    const Data &data = job.data.value;
    const bool decodes = job.task == Task::decode;
    const Index most_pieces = plan.chunks_in(data.longest());
    if (plan.warm_up == 0 || most_pieces < 2 ||
        data.longest() + most_pieces * plan.warm_up > sweeper.geometry().longest_in_pieces ||
        !(decodes || fits_scaled(model.initial, precision, false)))
        return Verdict::needs_settlement;

    RecycledVector<Lane> lanes;
    lanes.reserve(end - first);
    Index chunks = 0;
    for (Index sequence = first; sequence < end; ++sequence)
        if (const Index steps = data.length(sequence); steps > 0) {
            lanes.push_back({.begin = data.start(sequence),
                             .length = static_cast<std::int32_t>(steps),
                             .pieces = static_cast<std::int32_t>(plan.chunks_in(steps))});
            chunks += lanes.back().pieces;
        }
    RecycledVector<LaneResult> results(lanes.size());
    Boundaries none(0, 0, false);
    const bool counts = job.task == Task::expect;
    Statistics statistics = counts ? Statistics(model) : Statistics();
    sweep_and_weigh(sweeper, model,
                    {decodes ? Semiring::max_plus : Semiring::scaled, job.task, lanes, results,
                     none, counts ? &statistics : nullptr, plan.warm_up});
    const auto any_score = [&](const auto &holds) {
        return std::ranges::any_of(results, holds, &LaneResult::score);
    };
    if (any_score([](double score) { return std::isnan(score); }))
        return Verdict::needs_settlement;
    if (any_score([](double score) { return score == infinity; })) {
        outcome.trace.reruns += chunks;
        return Verdict::disagrees;
    }

    auto result = results.begin();
    for (Index sequence = first; sequence < end; ++sequence)
        if (data.length(sequence) > 0)
            outcome.scores[sequence] = (result++)->score;
    outcome.statistics.add(statistics);
    outcome.trace.chunks += chunks;
    outcome.trace.warm_up = plan.warm_up;
    return Verdict::stands;
}

} // namespace markov
