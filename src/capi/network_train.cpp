#include "algorithm/network/batch.hpp"
#include "capi/network.hpp"
#include "capi/training_call.hpp"

namespace markov {

Workload workload_of(const Network &network, const Examples &examples, const Training *training) {
    const Data &data = examples.data.value;
    const Index rows = examples.rows();
    const Index steps = std::clamp<Index>(
        data.longest(), 1, piece_length(network, training != nullptr ? training->span : 0));
    const Index batch_rows = training != nullptr ? std::min(training->batch_size, rows + 1) : 2048;
    const Index batches = divide_up(divide_up(rows, steps), batch_rows);
    const Index launches = batches * (std::ssize(network.layers()) + 2 * steps);
    // Learning takes a product and a launch forward, and two of each back.
    const Index effort = training != nullptr ? 3 : 1;
    return {.products = effort * rows,
            .serial_products = effort * launches,
            .bytes = examples.is_kept ? 0 : data.values().size() * data.values().element_bytes(),
            .passes = training != nullptr ? training->epochs : 1,
            .weights = network.trainable()};
}

} // namespace markov

using namespace markov;

markov_status markov_network_train(const markov_network *network, const markov_observations *inputs,
                                   const markov_array *targets, const markov_train_options *options,
                                   markov_network **trained, markov_train_report *train_report,
                                   markov_report *report) {
    return guard([&] {
        const auto &engine = required(network, "network").engine;
        const Network &start = network->resident.value;
        auto &result = required(trained, "trained");
        const StructOutput summary(train_report, "train_report");
        const StructOutput what_ran(report, "report");
        TrainingCall call(options, "options");
        const Training training = call.plan(start);
        const auto data = read_observations(inputs, workers_of(engine));
        const Examples examples = whole_sequences(start, *data, inputs->data != nullptr);
        const Targets wanted(ArrayView(targets, "targets"), start, data->value.rows());

        Progress &progress = call.progress();
        progress.notify();
        engine->run(workload_of(start, examples, &training), progress, [&](const Context &context) {
            const auto calculator = context.backend.calculator(context);
            Trained outcome = train(*calculator, progress, start, examples, wanted, training);
            summary.write({0, outcome.batches, outcome.loss, call.seconds(), outcome.stopped});
            write_report(what_ran, context, {.shape = {}, .precision = calculator->precision()});
            result = new markov_network(engine, std::move(outcome.network));
        });
    });
}
