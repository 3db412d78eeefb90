// How the CPU takes over a call from a device that "auto" chose.
#pragma once

#include "backend/backend.hpp"

#include <atomic>

namespace markov {

/// One call's back end: the device until that fails, and the host from then on.
class Fallback final : public Backend {
public:
    /// `failures` counts the calls in a row in which the device failed. A lack of memory does not
    /// count, since the next call may need less.
    Fallback(Backend &device, Backend &host, std::atomic<int> &failures)
        : device_(device), host_(host), failures_(failures) {}
    ~Fallback() override;
    Fallback(const Fallback &) = delete;
    Fallback &operator=(const Fallback &) = delete;

    /// That of the context, if it is still on its device; else null.
    static Fallback *ready_in(const Context &context);
    /// Moves to the host if the error is one that a device can cause, and says whether it is.
    bool hand_over(const Error &error);
    bool is_on_host() const { return is_on_host_; }

    std::string_view name() const override { return active().name(); }
    std::string device_name() const override { return active().device_name(); }
    std::string_view instruction_set(const Tuning &tuning) const override;
    bool overlaps_jobs() const override { return active().overlaps_jobs(); }
    Outcome infer(const Context &context, const Job &job) override;
    std::unique_ptr<Walker> walker(const Context &context, const Transitions &links,
                                   const Jumps &jumps, const Copies &copies) override;
    std::unique_ptr<Swarm> swarm(const Context &context, const Dynamics &dynamics,
                                 const SwarmShare &share) override;
    std::unique_ptr<Calculator> calculator(const Context &context) override;

private:
    Trace multiply_dense(const Context &context, const Transitions &matrix, const Copies &copies,
                         std::span<double> vectors, Index steps) override;
    Backend &active() const { return is_on_host_ ? host_ : device_; }

    Backend &device_;
    Backend &host_;
    std::atomic<int> &failures_;
    std::atomic<bool> is_on_host_ = false;
};

/// Whether the host stands in for a device that failed, before the call or during it.
bool has_fallen_back(const Context &context);

/// Returns work(). If the context's device fails and the host may take over, it runs a second time,
/// so it must leave its input as it found it. Uses may nest: the innermost loses the least work.
template <class Work>
auto with_fallback(const Context &context, const Work &work) {
    if (Fallback *const fallback = Fallback::ready_in(context)) {
        try {
            return work();
        } catch (const Error &error) {
            if (!fallback->hand_over(error))
                throw;
        }
    }
    return work();
}

} // namespace markov
