#pragma once

#include "base/numbers.hpp"

#include <markov/base.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace markov {

/// Carries one call's progress to the caller's callback, and its cancellation back. Any thread may
/// use it; the callback runs only on the thread that made it.
class Progress {
public:
    explicit Progress(markov_progress_callback callback = nullptr, void *user_data = nullptr);

    /// Raises the fraction done; a lower one is ignored.
    void advance_to(double fraction);
    /// Makes add_work() count towards `total`. Without this, add_work() only polls, so that the
    /// passes inside a fit leave the fraction to the fit.
    void expect_work(double total) { expected_work_ = total; }
    void add_work(Index amount);
    void set_fit(Index round, double log_likelihood);

    /// Runs the callback if it is due. Throws MARKOV_ERROR_CANCELLED once the call is cancelled.
    void poll();
    /// As poll(), with the callback due now.
    void notify();

private:
    using Clock = std::chrono::steady_clock;

    markov_progress_callback callback_;
    void *user_data_;
    std::thread::id owner_ = std::this_thread::get_id();
    Clock::time_point due_{};
    double expected_work_ = 0;
    std::atomic<Index> work_ = 0;
    std::atomic<double> fraction_ = 0;
    std::atomic<Index> round_ = 0;
    std::atomic<double> log_likelihood_ = not_a_number;
    std::atomic<bool> cancelled_ = false;
};

} // namespace markov
