// The calls that the benchmarks time.
#pragma once

#include "workloads.h"

#include <memory>
#include <string>

namespace bench {

template <class Type>
using Handle = std::unique_ptr<Type, void (*)(Type *)>;

/// A workload made ready on one device. On OpenCL its input is already there; on the CPU each call
/// takes plain arrays and validates them. A call that fails throws the library's message.
class Jobs {
public:
    Jobs(const Recipe &recipe, const std::string &device, markov_precision precision);

    void score();
    /// One round of Baum-Welch from the model.
    void em();
    void viterbi();
    /// Streams the first column, one call for each row. For a million, a millisecond in all is a
    /// nanosecond a push.
    void push();
    void step();
    /// Like step(), with a new chain over the caller's matrix each time.
    void step_from_host();

    /// What ran in the latest call.
    [[nodiscard]] std::string label() const;

private:
    void create_model();
    void prepare_observations(bool on_device);
    [[nodiscard]] Handle<markov_chain> create_chain() const;
    void step_with(const markov_chain *chain);

    Recipe recipe_;
    Workload workload_;
    Handle<markov_engine> engine_{nullptr, markov_engine_destroy};
    Handle<markov_model> model_{nullptr, markov_model_destroy};
    Handle<markov_data> data_{nullptr, markov_data_destroy};
    Handle<markov_chain> chain_{nullptr, markov_chain_destroy};
    markov_observations observations_{};
    markov_report report_{};
    std::vector<int32_t> path_;
    std::vector<double> distribution_;
};

} // namespace bench
