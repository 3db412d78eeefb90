#include "algorithm/expectations.hpp"

#include "algorithm/inference.hpp"

namespace markov {

Shape shape_of_counts(const Hmm &model) {
    return model.variation ? model.variation->parameters().front().shape
                           : model.transitions->shape();
}

Outcome transition_counts(const Context &context, const Resident<Hmm> &model,
                          const Resident<Data> &data, const ArrayView &counts) {
    Outcome outcome = infer(context, {Task::expect, model, data});
    require_possible(outcome);
    const bool is_choice = model.value.variation && !model.value.variation->is_logit();
    counts.write_all(is_choice ? outcome.statistics.variation() : outcome.statistics.transitions());
    return outcome;
}

Outcome emission_gradient(const Context &context, const Resident<Hmm> &model,
                          const Resident<Data> &data, const ArrayView &gradient) {
    Outcome outcome = infer(context, {Task::smooth, model, data, gradient});
    const Data &batch = data.value;
    const std::vector<double> zeros(gradient.columns());
    for (Index sequence = 0; sequence < batch.sequences(); ++sequence)
        if (outcome.impossible_steps[sequence] >= 0)
            for (Index row = batch.start(sequence); row < batch.start(sequence + 1); ++row)
                gradient.write_row(row, zeros.data());
    return outcome;
}

} // namespace markov
