#include "base/thread_pool.hpp"

#include "base/process.hpp"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

namespace markov {
namespace {

/// Waking a sleeping thread costs more than a small task, so threads stay awake briefly.
template <class Condition>
void spin_until(const Condition &condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
    while (!condition() && std::chrono::steady_clock::now() < deadline)
        std::this_thread::yield();
}

} // namespace

class ThreadPool::Crew {
public:
    explicit Crew(int workers) {
        workers_.reserve(workers);
        try {
            for (int worker = 0; worker < workers; ++worker)
                workers_.emplace_back([this] { serve(); });
        } catch (const std::exception &) {
            // Results do not depend on the thread count, so carry on with those that started.
        }
    }

    ~Crew() {
        {
            const std::lock_guard lock(mutex_);
            stopping_ = true;
        }
        posted_.notify_all();
        for (auto &worker : workers_)
            worker.join();
    }

    Crew(const Crew &) = delete;
    Crew &operator=(const Crew &) = delete;

    bool is_inherited() const { return generation_ != fork_generation(); }

    void run(Index count, Progress &progress, const std::function<void(Index)> &task) {
        std::unique_lock lock(mutex_);
        task_ = &task;
        count_ = count;
        next_ = 0;
        ++batch_;
        lock.unlock();
        posted_.notify_all();
        take_tasks();
        spin_until([this] { return working_ == 0; });

        lock.lock();
        while (!idle_.wait_for(lock, std::chrono::milliseconds(20),
                               [this] { return working_ == 0; })) {
            lock.unlock();
            attempt([&] { progress.poll(); });
            lock.lock();
        }
        task_ = nullptr;
        if (failure_)
            std::rethrow_exception(std::exchange(failure_, nullptr));
    }

private:
    template <class Action>
    void attempt(const Action &action) {
        try {
            action();
        } catch (...) {
            const std::lock_guard lock(mutex_);
            if (!failure_)
                failure_ = std::current_exception();
            next_ = count_;
        }
    }

    void take_tasks() {
        for (Index index = next_++; index < count_; index = next_++)
            attempt([&] { (*task_)(index); });
    }

    void serve() {
        for (Index served = 0;;) {
            spin_until([&] { return batch_ != served; });
            std::unique_lock lock(mutex_);
            posted_.wait(lock, [&] { return stopping_ || batch_ != served; });
            if (stopping_)
                return;
            served = batch_;
            if (task_ == nullptr)
                continue;
            ++working_;
            lock.unlock();
            take_tasks();
            lock.lock();
            if (--working_ == 0)
                idle_.notify_one();
        }
    }

    unsigned generation_ = fork_generation();
    std::mutex mutex_;
    std::condition_variable posted_;
    std::condition_variable idle_;
    const std::function<void(Index)> *task_ = nullptr;
    Index count_ = 0;
    std::atomic<Index> next_ = 0;
    std::atomic<Index> batch_ = 0;
    std::atomic<int> working_ = 0;
    std::exception_ptr failure_;
    bool stopping_ = false;
    std::vector<std::thread> workers_;
};

ThreadPool::ThreadPool(int threads) : threads_(threads) {}

ThreadPool::~ThreadPool() {
    abandon_inherited_crew();
}

void ThreadPool::abandon_inherited_crew() {
    // Its threads do not exist in this process, so it can be neither joined nor destroyed.
    if (crew_ && crew_->is_inherited()) [[maybe_unused]]
        const Crew *abandoned = crew_.release();
}

void ThreadPool::run(Index count, Progress &progress, const std::function<void(Index)> &task) {
    if (count < 2 || threads_ < 2 || busy_.exchange(true)) {
        for (Index index = 0; index < count; ++index)
            task(index);
        return;
    }
    try {
        abandon_inherited_crew();
        if (!crew_)
            crew_ = std::make_unique<Crew>(threads_ - 1);
        crew_->run(count, progress, task);
    } catch (...) {
        busy_ = false;
        throw;
    }
    busy_ = false;
}

} // namespace markov
