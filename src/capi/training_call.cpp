#include "capi/training_call.hpp"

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

Training read_training(const markov_train_options &options, const Network &network) {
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
    return {.optimiser = optimiser,
            .learning_rate = positive_or(optimiser == Optimiser::adam ? 1e-3 : 1e-2,
                                         options.learning_rate, "options.learning_rate"),
            .momentum = positive_or(0.9, options.momentum, "options.momentum", 1),
            .epochs = count_or(10, options.epochs, "epochs", most_epochs),
            .batch_size = count_or(128, options.batch_size, "batch_size"),
            .span = count_or(0, options.span, "span"),
            .seed = options.seed,
            .keep_order = options.keep_order != 0,
            .running_rate =
                positive_or(default_running_rate, options.running_rate, "options.running_rate", 1)};
}

} // namespace

TrainingCall::TrainingCall(const markov_train_options *options, std::string_view name)
    : options_(read_struct(options, name)),
      progress_(options_.progress != nullptr ? hear_progress : nullptr, this) {}

Training TrainingCall::plan(const Network &network) {
    Training training = read_training(options_, network);
    if (options_.on_batch != nullptr)
        training.on_batch = [this](const TrainedBatch &done) { tell_of(done); };
    training.should_stop = [this](Index batches) { return should_stop(batches); };
    return training;
}

std::int32_t TrainingCall::hear_progress(void *self, const markov_progress *progress) {
    TrainingCall &call = *static_cast<TrainingCall *>(self);
    const std::int32_t reply = call.options_.progress(call.options_.user_data, progress);
    call.is_asked_to_stop_ = call.is_asked_to_stop_ || reply < 0;
    return reply > 0 ? MARKOV_REPLY_CANCEL : MARKOV_REPLY_CONTINUE;
}

void TrainingCall::tell_of(const TrainedBatch &done) {
    if (done.batch <= last_told_)
        return;
    last_told_ = done.batch;
    const markov_train_batch batch{sizeof batch, done.epoch, done.batch,
                                   done.batches, done.loss,  seconds()};
    const std::int32_t reply = options_.on_batch(options_.user_data, &batch);
    if (reply > 0)
        fail(MARKOV_ERROR_CANCELLED, "the on_batch callback cancelled the call");
    is_asked_to_stop_ = is_asked_to_stop_ || reply < 0;
}

bool TrainingCall::should_stop(Index batches) {
    most_batches_ = std::max(most_batches_, batches);
    return is_asked_to_stop_ && batches == most_batches_;
}

} // namespace markov
