#include "algorithm/inference.hpp"

#include "algorithm/tabulated.hpp"
#include "backend/fallback.hpp"

namespace markov {

Outcome infer(const Context &context, const Job &job) {
    job.model.value.check(job.data.value.covariates());
    Outcome outcome = with_fallback(context, [&] {
        return needs_table(context, job) ? infer_from_table(context, job)
                                         : context.backend.infer(context, job);
    });
    const Data &data = job.data.value;
    const bool has_rows = job.task != Task::score && job.task != Task::expect;
    const double spoilt = job.task == Task::decode ? -1 : not_a_number;
    for (Index sequence = 0; sequence < data.sequences(); ++sequence) {
        if (outcome.impossible_steps[sequence] < 0)
            continue;
        ++outcome.trace.impossible_sequences;
        outcome.scores[sequence] = -infinity;
        for (Index row = data.start(sequence); has_rows && row < data.start(sequence + 1); ++row)
            for (Index column = 0; column < job.output.columns(); ++column)
                job.output.set(row, column, spoilt);
    }
    return outcome;
}

double total_score(const Outcome &outcome) {
    CompensatedSum total;
    for (const double score : outcome.scores)
        total.add(score);
    return total.value();
}

void require_possible(const Outcome &outcome) {
    for (Index sequence = 0; sequence < std::ssize(outcome.impossible_steps); ++sequence)
        if (outcome.impossible_steps[sequence] >= 0)
            fail(MARKOV_ERROR_IMPOSSIBLE, "sequence ", sequence,
                 " is impossible under the model: no state can produce step ",
                 outcome.impossible_steps[sequence]);
}

} // namespace markov
