#pragma once

#include "base/numbers.hpp"
#include "base/progress.hpp"

#include <atomic>
#include <functional>
#include <memory>

namespace markov {

/// A small pool that survives fork, which OpenMP and TBB do not. Its threads start on first use.
class ThreadPool {
public:
    explicit ThreadPool(int threads);
    ~ThreadPool();
    ThreadPool(const ThreadPool &) = delete;
    ThreadPool &operator=(const ThreadPool &) = delete;

    int threads() const { return threads_; }

    /// Runs task(0) to task(count - 1) in any order, and rethrows an exception if any threw. The
    /// caller takes part, and works alone when the pool is busy, so calls may nest or overlap.
    void run(Index count, Progress &progress, const std::function<void(Index)> &task);

private:
    class Crew;

    void abandon_inherited_crew();

    int threads_;
    std::atomic<bool> busy_ = false;
    std::unique_ptr<Crew> crew_;
};

} // namespace markov
