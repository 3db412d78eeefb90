#include "algorithm/network/batch.hpp"
#include "capi/network.hpp"

namespace markov {
namespace {

constexpr Index most_epochs = Index{1} << 24;
constexpr Index largest_count = Index{1} << 56;

Optimiser parse_optimiser(std::string_view name) {
    if (name.empty() || name == "adam")
        return Optimiser::adam;
    if (name != "sgd" && name != "momentum")
        reject("options.optimiser is \"", name, "\", but must be adam, sgd or momentum");
    return name == "sgd" ? Optimiser::sgd : Optimiser::momentum;
}

Index count_or(Index usual, Index given, std::string_view name, Index most = largest_count) {
    if (given < 0 || given > most)
        reject("options.", name, " is ", given, ", which is negative or above ", most);
    return given > 0 ? given : usual;
}

/// Tells the caller of each batch once. Training that starts again after a device has failed passes
/// over those already told, and stops where it was told to.
struct BatchReporter {
    markov_train_callback callback;
    void *user_data;
    const Stopwatch &stopwatch;
    Index last_told = -1;
    bool has_stopped = false;

    bool operator()(const TrainedBatch &done) {
        if (done.batch > last_told) {
            const markov_train_batch batch{sizeof batch, done.epoch, done.batch,
                                           done.batches, done.loss,  stopwatch.seconds()};
            last_told = done.batch;
            has_stopped = callback(user_data, &batch) != 0;
        }
        return has_stopped && done.batch == last_told;
    }
};

} // namespace

Training read_training(const markov_train_options &options, const Network &network,
                       const Stopwatch &stopwatch) {
    const Optimiser optimiser = parse_optimiser(optional_text(options.optimiser));
    // Since 0 means the default, the least positive number stands for none.
    if (optimiser == Optimiser::sgd && options.momentum > std::numeric_limits<double>::min())
        reject("options.momentum is ", options.momentum, ", but the optimiser sgd has none");
    if (options.momentum == 1)
        reject("options.momentum is 1, but must be below 1");
    if (options.span != 0 && !network.has(Layer::Kind::recurrent))
        reject("options.span is ", options.span, ", but the network has no recurrent layer");
    if (options.running_rate != 0 && !network.has(Layer::Kind::batch_norm))
        reject("options.running_rate is set, but the network has no batch_norm layer");
    Training training{.optimiser = optimiser,
                      .learning_rate = positive_or(optimiser == Optimiser::adam ? 1e-3 : 1e-2,
                                                   options.learning_rate, "options.learning_rate"),
                      .momentum = positive_or(0.9, options.momentum, "options.momentum", 1),
                      .epochs = count_or(10, options.epochs, "epochs", most_epochs),
                      .batch_size = count_or(128, options.batch_size, "batch_size"),
                      .span = count_or(0, options.span, "span"),
                      .seed = options.seed,
                      .keep_order = options.keep_order != 0,
                      .running_rate = positive_or(default_running_rate, options.running_rate,
                                                  "options.running_rate", 1)};
    if (options.on_batch != nullptr)
        training.on_batch = BatchReporter{options.on_batch, options.user_data, stopwatch};
    return training;
}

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
        const Stopwatch stopwatch;
        const auto &engine = required(network, "network").engine;
        const Network &start = network->resident.value;
        auto &result = required(trained, "trained");
        const StructOutput summary(train_report, "train_report");
        const StructOutput what_ran(report, "report");
        const auto given = read_struct(options, "options");
        const Training training = read_training(given, start, stopwatch);
        const auto data = read_observations(inputs, workers_of(engine));
        const Examples examples = whole_sequences(start, *data, inputs->data != nullptr);
        const Targets wanted(ArrayView(targets, "targets"), start, data->value.rows());

        Progress progress(given.progress, given.user_data);
        progress.notify();
        engine->run(workload_of(start, examples, &training), progress, [&](const Context &context) {
            const auto calculator = context.backend.calculator(context);
            Trained outcome = train(*calculator, progress, start, examples, wanted, training);
            summary.write({0, outcome.batches, outcome.loss, stopwatch.seconds(), outcome.stopped});
            write_report(what_ran, context, {.shape = {}, .precision = calculator->precision()});
            result = new markov_network(engine, std::move(outcome.network));
        });
    });
}
