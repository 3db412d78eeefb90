#include "algorithm/network/train.hpp"

#include "algorithm/network/pass.hpp"
#include "base/random.hpp"

namespace markov {
namespace {

/// The batches whose picks cross to a device together, and whose losses come back together.
constexpr Index batches_per_group = 256;
/// Wide windows end a group sooner, since a row has a pick for each of its neighbours.
constexpr Index picks_per_group = Index{1} << 21;

constexpr double adam_decay = 0.999;
constexpr double adam_epsilon = 1e-8;

std::string divergence_advice(const Network &network) {
    return text("; lower the learning rate, ",
                network.has(Layer::Kind::recurrent) ? "set a shorter span, " : "",
                "or scale the data");
}

bool are_finite(const std::vector<double> &values) {
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

std::vector<Stretch> pieces_with_targets(const Examples &examples, const Targets &targets,
                                         Index length) {
    std::vector<Stretch> pieces;
    for_each_piece(examples, length, [&](const Stretch &piece) {
        Index row = piece.begin;
        while (row < piece.end && !targets.has(row))
            ++row;
        if (row < piece.end)
            pieces.push_back(piece);
    });
    if (pieces.empty())
        reject("no row has a target");
    return pieces;
}

class Trainer {
public:
    Trainer(Calculator &calculator, Progress &progress, const Network &start,
            const Examples &examples, const Targets &targets, const Training &training)
        : calculator_(calculator), progress_(progress), start_(start), targets_(targets),
          training_(training), window_(examples.window()),
          pieces_(pieces_with_targets(examples, targets, piece_length(start, training.span))),
          per_epoch_(batches_per_epoch(start, std::ssize(pieces_), training.batch_size)),
          feed_(calculator, examples, &targets, {pieces_.front().begin, pieces_.back().end}),
          values_(hold_values(calculator, start, value_room_)),
          gradient_(gradient_room_.zeros(calculator, start.trainable())),
          losses_(loss_room_.take(calculator, batches_per_group, 1)),
          pass_(calculator, progress, start, values_, {{gradient_, training.running_rate}}),
          descent_{training.optimiser, training.learning_rate, training.momentum, adam_decay} {
        if (training.optimiser != Optimiser::sgd)
            descent_.mean = memory_room_[0].zeros(calculator, start.trainable());
        if (training.optimiser == Optimiser::adam)
            descent_.mean_square = memory_room_[1].zeros(calculator, start.trainable());
    }

    Trained run() {
        for (Index epoch = 0; epoch < training_.epochs && !stopped_; ++epoch)
            run_epoch(training_.first_epoch + epoch);
        std::vector<double> values = values_of(calculator_, values_);
        if (!are_finite(values))
            reject("the parameters ceased to be finite", divergence_advice(start_));
        // An infinite mean square stays so, and makes every later step of its parameter 0.
        if (training_.optimiser == Optimiser::adam &&
            !are_finite(values_of(calculator_, descent_.mean_square)))
            reject("the square of a gradient overflowed", divergence_advice(start_));
        return {start_.with_values(std::move(values)), steps_,
                epoch_loss_ / static_cast<double>(epoch_rows_), stopped_};
    }

private:
    void run_epoch(Index epoch) {
        std::vector<Stretch> order = pieces_;
        Random random(training_.seed, Purpose::shuffle, epoch);
        for (Index last = std::ssize(order) - 1; last > 0 && !training_.keep_order; --last)
            std::swap(order[last], order[random.below(last + 1)]);
        epoch_loss_ = 0;
        epoch_rows_ = 0;
        std::vector<Batch> group;
        Index picks = 0;
        for (Index batch = 0; batch < per_epoch_ && !stopped_; ++batch) {
            const bool is_last = batch + 1 == per_epoch_;
            const auto rest = std::span(order).subspan(batch * training_.batch_size);
            picks += window_ *
                     group.emplace_back(is_last ? rest : rest.first(training_.batch_size)).size();
            if (is_last || std::ssize(group) == batches_per_group || picks >= picks_per_group) {
                run_group(epoch, group);
                group.clear();
                picks = 0;
            }
        }
    }

    void run_group(Index epoch, std::span<Batch> group) {
        feed_.prepare(group);
        const Index together = training_.on_batch ? 1 : std::ssize(group);
        for (; !group.empty() && !stopped_; group = group.subspan(together)) {
            Index taken = 0;
            for (; taken < together && !stopped_; ++taken) {
                step(group[taken], losses_.row_range(taken, 1));
                stopped_ = training_.should_stop(steps_);
            }
            const auto losses = values_of(calculator_, losses_.row_range(0, taken));
            for (Index slot = 0; slot < taken; ++slot)
                record(group[slot], {epoch, steps_ - taken + slot, all_steps(), losses[slot]});
            stopped_ = training_.should_stop(steps_);
        }
    }

    void step(const Batch &batch, const Tensor &loss) {
        if (batch.size() < 2 && start_.has(Layer::Kind::batch_norm))
            reject("batch ", steps_, " has one row, but batch_norm needs at least two");
        pass_.forward(feed_, batch);
        calculator_.sum_rows(pass_.compare(feed_, targets_.values().columns(),
                                           1 / static_cast<double>(rows_with_targets(batch))),
                             loss);
        pass_.backward();
        const auto taken = static_cast<double>(++steps_);
        if (training_.optimiser == Optimiser::adam) {
            const double correction = std::sqrt(1 - std::pow(adam_decay, taken));
            descent_.rate =
                training_.learning_rate * correction / (1 - std::pow(training_.momentum, taken));
            descent_.epsilon = adam_epsilon * correction;
        }
        calculator_.descend(descent_, gradient_, {values_.storage, 0, 1, start_.trainable()});
        progress_.advance_to(std::lerp(training_.progress_from, training_.progress_to,
                                       taken / static_cast<double>(all_steps())));
        progress_.poll();
    }

    void record(const Batch &batch, const TrainedBatch &done) {
        if (!std::isfinite(done.loss))
            reject("the loss of batch ", done.batch, " is ", done.loss, divergence_advice(start_));
        const Index rows = rows_with_targets(batch);
        epoch_loss_ += done.loss * static_cast<double>(rows);
        epoch_rows_ += rows;
        if (training_.on_batch)
            training_.on_batch(done);
    }

    Index rows_with_targets(const Batch &batch) const {
        return std::ranges::count_if(batch.rows, [&](Index row) { return targets_.has(row); });
    }

    Index all_steps() const { return per_epoch_ * training_.epochs; }

    Calculator &calculator_;
    Progress &progress_;
    const Network &start_;
    const Targets &targets_;
    const Training &training_;
    Index window_;
    std::vector<Stretch> pieces_;
    Index per_epoch_;
    Feed feed_;
    Scratch value_room_;
    Scratch gradient_room_;
    Scratch loss_room_;
    std::array<Scratch, 2> memory_room_;
    Tensor values_;
    Tensor gradient_;
    Tensor losses_;
    Pass pass_;
    Descent descent_;
    Index steps_ = 0;
    double epoch_loss_ = 0;
    Index epoch_rows_ = 0;
    bool stopped_ = false;
};

} // namespace

Index batches_per_epoch(const Network &network, Index items, Index batch_size) {
    // A lone row has no variance, so it joins the batch before it.
    const bool joins =
        network.has(Layer::Kind::batch_norm) && items > batch_size && items % batch_size == 1;
    return divide_up(items, batch_size) - (joins ? 1 : 0);
}

Trained train(Calculator &calculator, Progress &progress, const Network &start,
              const Examples &examples, const Targets &targets, const Training &training) {
    if (start.trainable() == 0)
        reject("the layers \"", start.layer_list(), "\" have no parameters to train");
    return Trainer(calculator, progress, start, examples, targets, training).run();
}

} // namespace markov
