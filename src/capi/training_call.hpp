// What markov_network_train() and markov_fit_hybrid() share.
#pragma once

#include "algorithm/network/train.hpp"
#include "base/stopwatch.hpp"
#include "capi/arguments.hpp"

namespace markov {

/// A training's options, its clock, and the replies of its two callbacks.
class TrainingCall {
public:
    /// `name` is that of the options, for messages.
    TrainingCall(const markov_train_options *options, std::string_view name);

    /// Checks the options and fills in their defaults. This object must outlive the result.
    Training plan(const Network &network);
    /// It passes on a cancellation, and leaves a stop to Training::should_stop.
    Progress &progress() { return progress_; }
    double seconds() const { return stopwatch_.seconds(); }

private:
    static std::int32_t hear_progress(void *self, const markov_progress *progress);
    void tell_of(const TrainedBatch &done);
    bool should_stop(Index batches);

    Stopwatch stopwatch_;
    markov_train_options options_;
    Progress progress_;
    /// Training that starts again after a device has failed tells of no batch twice, and does not
    /// stop short of where it had come.
    Index last_told_ = -1;
    Index most_batches_ = 0;
    bool is_asked_to_stop_ = false;
};

} // namespace markov
