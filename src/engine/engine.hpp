#pragma once

#include "backend/backend.hpp"

#include <mutex>

namespace markov {

class OpenClBackend;

/// The size of a call, for choosing its device.
struct Workload {
    Index states = 0;
    /// The vector-matrix products of one pass.
    Index products = 0;
    /// The most of them that depend on one another, where time chunks cannot cut them apart.
    Index serial_products = 0;
    /// The bytes that would cross to a device and back.
    Index bytes = 0;
    /// The passes over the same input, as in a fit.
    Index passes = 1;
};

/// The workload of some passes of `model` over `data`.
Workload workload_of(const Hmm &model, const Data &data, Index passes = 1);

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

private:
    Backend &choose(const Workload &workload);

    Precision precision_;
    ThreadPool pool_;
    mutable std::mutex mutex_;
    Tuning tuning_;
    /// The reference if that was named, else the CPU.
    std::unique_ptr<Backend> host_;
    std::shared_ptr<OpenClBackend> opencl_;
    bool is_auto_ = false;
    bool has_sought_gpu_ = false;
};

} // namespace markov
