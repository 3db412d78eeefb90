#pragma once

#include "base/thread_pool.hpp"
#include "model/hmm.hpp"

namespace markov {

/// Where draws go: a matrix with a row for each step. Either may be absent.
struct SampleOutputs {
    std::optional<ArrayView> values;
    std::optional<ArrayView> states;
    /// What the values are conditional on, trials or regressors: for each step, or one row for all.
    std::optional<ArrayView> conditions;
};

/// Draws the sequences that begin at `starts`, whose last entry is the row count. A draw depends
/// only on the seed, its sequence and its step.
void sample(const Hmm &model, std::span<const Index> starts, const Covariates &covariates,
            std::uint64_t seed, const SampleOutputs &outputs, ThreadPool &pool, Progress &progress);

} // namespace markov
