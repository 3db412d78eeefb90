#include "base/progress.hpp"

#include "base/error.hpp"

#include <algorithm>

namespace markov {
namespace {

constexpr std::chrono::milliseconds callback_interval{50};

} // namespace

Progress::Progress(markov_progress_callback callback, void *user_data)
    : callback_(callback), user_data_(user_data) {}

void Progress::advance_to(double fraction) {
    fraction = std::min(fraction, 1.0);
    double seen = fraction_;
    while (fraction > seen && !fraction_.compare_exchange_weak(seen, fraction)) {
    }
}

void Progress::add_work(Index amount) {
    if (callback_ != nullptr && expected_work_ > 0)
        advance_to(static_cast<double>(work_ += amount) / expected_work_);
    poll();
}

void Progress::set_fit(Index round, double log_likelihood) {
    round_ = round;
    log_likelihood_ = log_likelihood;
}

void Progress::poll() {
    if (callback_ == nullptr)
        return;
    if (!cancelled_ && std::this_thread::get_id() == owner_ && Clock::now() >= due_) {
        const markov_progress progress{sizeof progress, fraction_, round_, log_likelihood_};
        cancelled_ = callback_(user_data_, &progress) != 0;
        due_ = Clock::now() + callback_interval;
    }
    if (cancelled_)
        fail(MARKOV_ERROR_CANCELLED, "the progress callback cancelled the call");
}

void Progress::notify() {
    if (std::this_thread::get_id() == owner_)
        due_ = {};
    poll();
}

} // namespace markov
