#pragma once

#include "backend/fallback.hpp"
#include "engine/cost.hpp"

#include <markov/engine.h>

#include <mutex>

namespace markov {

class OpenClBackend;

/// The CPU, then the OpenCL devices, the strongest first.
std::vector<DeviceInfo> list_devices();

/// Where one call runs. Its context, and any copy of that, must not outlive it.
struct Placement {
    /// The context's back end, if "auto" chose a device.
    std::unique_ptr<Fallback> fallback;
    Context context;
};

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

    /// For work that "auto" always keeps on the CPU.
    Context context(Progress &progress);
    /// For work that reaches a device only inside with_fallback(), as infer() does.
    Placement place(const Workload &workload, Progress &progress);
    /// The costs are those of dense products, so "auto" keeps a sparse model on the CPU.
    Placement place(const Hmm &model, const Workload &workload, Progress &progress) {
        return place(model.transitions->is_sparse() ? Workload() : workload, progress);
    }
    /// Calls work(context), with_fallback().
    template <class Work>
    void run(const Workload &workload, Progress &progress, const Work &work) {
        const Placement placement = place(workload, progress);
        with_fallback(placement.context, [&] { work(placement.context); });
    }

private:
    bool would_gain_from_gpu(const Workload &workload) const;
    /// Opens it if need be. Null if there is none, or if it has failed.
    OpenClBackend *working_gpu();

    Precision precision_;
    ThreadPool pool_;
    Index node_rank_;
    mutable std::mutex mutex_;
    Tuning tuning_;
    /// The CPU or the reference; null if an OpenCL device was named.
    std::unique_ptr<Backend> host_;
    std::unique_ptr<OpenClBackend> opencl_;
    bool is_auto_ = false;
    bool lacks_gpu_ = false;
    /// The calls in a row in which the GPU failed, or could not be opened.
    std::atomic<int> gpu_failures_ = 0;
};

} // namespace markov
