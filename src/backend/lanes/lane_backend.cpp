#include "backend/lanes/lane_backend.hpp"

#include "backend/lanes/pieces.hpp"
#include "backend/lanes/settle.hpp"

namespace markov {
namespace {

/// Bounds the memory that lane lists take.
constexpr Index sequences_at_once = Index{1} << 16;

} // namespace

Outcome LaneBackend::infer(const Context &context, const Job &job) {
    const auto reach = context.precision == Precision::float32 ? float32_reach(job) : std::nullopt;
    if (reach) {
        try {
            return infer_in(context, job, {Precision::float32, *reach});
        } catch (const Float32Unfit &) {
            // float64 overwrites whatever float32 has written.
        }
    }
    return infer_in(context, job, {Precision::float64, infinity});
}

Outcome LaneBackend::infer_in(const Context &context, const Job &job, Arithmetic arithmetic) {
    const Precision precision = arithmetic.precision;
    const Hmm &model = job.model.value;
    const Data &data = job.data.value;
    Outcome outcome = empty_outcome(job);
    outcome.trace.shape = choose_shape(*model.transitions, context.tuning);
    outcome.trace.precision = precision;
    if (data.rows() == 0)
        return outcome;

    const auto sweeper = bind(context, job, *outcome.trace.shape, arithmetic);
    const Planner planner(job, context.tuning, precision, sweeper->geometry());
    Plan plan = planner.first();
    for (Index first = 0; first < data.sequences();) {
        const Index end = std::min(first + sequences_at_once, data.sequences());
        const auto try_pieces = [&](const Plan &tried) {
            return run_in_pieces(job, precision, *sweeper, tried, first, end, outcome);
        };
        Verdict verdict = plan.should_stand ? try_pieces(plan) : Verdict::needs_settlement;
        if (const auto longer = planner.after(plan); longer && verdict == Verdict::disagrees)
            verdict = try_pieces(*longer);
        if (verdict == Verdict::stands) {
            first = end;
            continue;
        }
        Settlement settlement(job, precision, *sweeper, plan, first, end);
        if (const auto next = planner.after(plan); next && settlement.needs_longer_warm_up()) {
            if (precision == Precision::float32 && next->warm_up == 0)
                throw Float32Unfit();
            outcome.trace.reruns += settlement.chunks();
            plan = *next;
            continue;
        }
        settlement.finish(outcome);
        first = end;
    }
    model.emission->add_shared_log_density(data, outcome.scores);
    return outcome;
}

} // namespace markov
