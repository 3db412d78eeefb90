#pragma once

#include "backend/backend.hpp"
#include "engine/cost.hpp"

#include <markov/engine.h>

#include <mutex>

namespace markov {

class OpenClBackend;

/// The CPU, then the OpenCL devices, the strongest first.
std::vector<DeviceInfo> list_devices();

/// Owns the back ends, and chooses one for each call.
class Engine {
public:
    explicit Engine(const markov_engine_options &options);
    ~Engine();
    Engine(const Engine &) = delete;
    Engine &operator=(const Engine &) = delete;

    void set(std::string_view name, std::string_view value);
    Index device_memory() const;
    ThreadPool &pool() { return pool_; }

    Context context(const Workload &workload, Progress &progress);
    /// The costs are those of dense products, so "auto" keeps a sparse model on the CPU.
    Context context(const Hmm &model, const Workload &workload, Progress &progress) {
        return context(model.transitions->is_sparse() ? Workload() : workload, progress);
    }

private:
    Backend &choose(const Workload &workload);

    Precision precision_;
    ThreadPool pool_;
    Index node_rank_;
    mutable std::mutex mutex_;
    Tuning tuning_;
    /// The CPU or the reference; null if an OpenCL device was named.
    std::unique_ptr<Backend> host_;
    std::unique_ptr<OpenClBackend> opencl_;
    bool is_auto_ = false;
    bool has_sought_gpu_ = false;
};

} // namespace markov
