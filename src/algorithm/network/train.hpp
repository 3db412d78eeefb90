// Minibatch descent.
#pragma once

#include "algorithm/network/examples.hpp"
#include "backend/calculator.hpp"

namespace markov {

/// A batch that has been trained on.
struct TrainedBatch {
    Index epoch = 0;
    /// Both count through all epochs.
    Index batch = 0;
    Index batches = 0;
    double loss = 0;
};

/// As markov_train_options, with the defaults filled in.
struct Training {
    Optimiser optimiser = Optimiser::adam;
    double learning_rate = 0;
    double momentum = 0;
    Index epochs = 0;
    Index batch_size = 0;
    /// 0 leaves the sequences whole.
    Index span = 0;
    std::uint64_t seed = 0;
    bool keep_order = false;
    double running_rate = 0;
    /// The number of the first epoch, on which the shuffles depend.
    Index first_epoch = 0;
    /// The part of the call's progress that this training covers.
    double progress_from = 0;
    double progress_to = 1;
    /// Optional.
    std::function<void(const TrainedBatch &)> on_batch = {};
    /// Asked after each batch, with the number taken so far.
    std::function<bool(Index)> should_stop = [](Index) { return false; };
};

struct Trained {
    Network network;
    Index batches = 0;
    double loss = 0;
    bool stopped = false;
};

/// The batches in an epoch over so many rows or pieces of sequences.
Index batches_per_epoch(const Network &network, Index items, Index batch_size);

/// Learns from the rows that count and have a target, and refuses if there is none.
Trained train(Calculator &calculator, Progress &progress, const Network &start,
              const Examples &examples, const Targets &targets, const Training &training);

} // namespace markov
