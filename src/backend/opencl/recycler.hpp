#pragma once

#include "backend/opencl/pending_copy.hpp"
#include "base/numbers.hpp"

#include <memory>
#include <mutex>
#include <span>

namespace markov::opencl {

/// Reuses small read-only buffers. Each round of a fit needs a few for its new model, and creating
/// or releasing one can cost more than a short kernel.
class Recycler {
public:
    /// Whether a buffer is small enough to keep, on a device with so much memory.
    static bool suits(Index bytes, Index memory_bytes);

    /// A buffer that holds `contents` for all work that is queued from now on. It does not wait.
    std::shared_ptr<const cl::Buffer> lend(const cl::Context &context,
                                           const cl::CommandQueue &queue,
                                           std::span<const std::byte> contents);

private:
    struct Block {
        cl::Buffer memory;
        std::vector<std::byte> contents;
        PendingCopy write;
    };

    std::mutex mutex_;
    /// The latest loans, the oldest first. One that has no other owner is free again.
    std::vector<std::shared_ptr<Block>> blocks_;
};

} // namespace markov::opencl
