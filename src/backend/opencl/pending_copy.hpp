#pragma once

#include "backend/opencl/api.hpp"

#include <utility>

namespace markov::opencl {

/// A queued copy to or from host memory, which must stay until the copy is over.
class PendingCopy {
public:
    PendingCopy() = default;
    // NOLINTNEXTLINE(bugprone-exception-escape): every loader has the calls of OpenCL 1.0
    ~PendingCopy() {
        if (event_() != nullptr)
            clWaitForEvents(1, &event_());
    }
    PendingCopy(const PendingCopy &) = delete;
    PendingCopy &operator=(const PendingCopy &) = delete;

    /// For the call that queues the next copy. The last one must be over.
    cl::Event *event() { return &event_; }

    bool is_over() const {
        return event_() == nullptr ||
               event_.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE;
    }

    void wait() {
        if (event_() != nullptr)
            std::exchange(event_, {}).wait();
    }

private:
    cl::Event event_;
};

} // namespace markov::opencl
