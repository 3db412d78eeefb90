// The memory that a call works in. It is kept for the next call, since allocating costs more than a
// short kernel.
#pragma once

#include "backend/opencl/device.hpp"

namespace markov::opencl {

/// Device memory that grows on demand, and then loses its contents.
class GrowingBuffer {
public:
    const Buffer &reserve(Device &device, Index bytes);
    const Buffer &get() const { return buffer_; }

private:
    Buffer buffer_;
};

/// Growing host memory that the device reads and writes several times faster than any other.
class PinnedMemory {
public:
    PinnedMemory() = default;
    // NOLINTNEXTLINE(bugprone-exception-escape): every loader has the calls of OpenCL 1.0
    ~PinnedMemory() { unpin(); }
    PinnedMemory(const PinnedMemory &) = delete;
    PinnedMemory &operator=(const PinnedMemory &) = delete;

    void *reserve(Device &device, Index bytes);
    void *get() const { return host_; }

private:
    void unpin();

    cl::CommandQueue queue_;
    cl::Buffer pinned_;
    void *host_ = nullptr;
    Index bytes_ = 0;
};

/// A growing device buffer with a pinned twin on the host.
class StagedBuffer {
public:
    void reserve(Device &device, Index bytes);
    const Buffer &get() const { return on_device_.get(); }

    template <class T>
    T *host() const {
        return static_cast<T *>(on_host_.get());
    }

    /// These queue a copy of the first `bytes`, and do not wait for it.
    void upload(Device &device, Index bytes) const;
    void download(Device &device, Index bytes) const;

private:
    GrowingBuffer on_device_;
    PinnedMemory on_host_;
};

/// kernels/sweep.cl, pieces.cl, wide.cl and results.cl say what each buffer holds in a sweep.
/// Chains and particles use some of them as plain memory.
struct Workspace {
    StagedBuffer lanes;
    StagedBuffer sequences;
    StagedBuffer scores;
    StagedBuffer results;
    StagedBuffer boundaries;
    StagedBuffer statistics;
    /// A wave's rows of data that is too large to stay on the device.
    GrowingBuffer streamed;
    GrowingBuffer filtered;
    GrowingBuffer predicted;
    GrowingBuffer posteriors;
    GrowingBuffer rows;
    GrowingBuffer exported;
    GrowingBuffer partial;
    GrowingBuffer vectors;
    GrowingBuffer products;
    GrowingBuffer carries;
};

} // namespace markov::opencl
