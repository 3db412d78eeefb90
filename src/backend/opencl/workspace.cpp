#include "backend/opencl/workspace.hpp"

namespace markov::opencl {

const Buffer &GrowingBuffer::reserve(Device &device, Index bytes) {
    if (bytes > buffer_.bytes()) {
        buffer_ = {}; // The old one goes first, so that the device need not hold both.
        buffer_ = device.allocate(bytes);
    }
    return buffer_;
}

void *PinnedMemory::reserve(Device &device, Index bytes) {
    if (bytes <= bytes_)
        return host_;
    device.require_buffer(bytes);
    unpin();
    // Copy assignment would keep the queue even if retaining it failed, and later release it.
    queue_ = cl::CommandQueue(device.queue());
    pinned_ = cl::Buffer(device.context(), CL_MEM_ALLOC_HOST_PTR, bytes);
    host_ = queue_.enqueueMapBuffer(pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
    bytes_ = bytes;
    return host_;
}

void PinnedMemory::unpin() {
    if (host_ != nullptr) {
        clEnqueueUnmapMemObject(queue_(), pinned_(), host_, 0, nullptr, nullptr);
        clFinish(queue_());
    }
    host_ = nullptr;
    bytes_ = 0;
}

void StagedBuffer::reserve(Device &device, Index bytes) {
    on_device_.reserve(device, bytes);
    on_host_.reserve(device, bytes);
}

void StagedBuffer::upload(Device &device, Index bytes) const {
    if (bytes > 0)
        device.queue().enqueueWriteBuffer(get().memory(), CL_FALSE, 0, bytes, on_host_.get());
}

void StagedBuffer::download(Device &device, Index bytes) const {
    if (bytes > 0)
        device.queue().enqueueReadBuffer(get().memory(), CL_FALSE, 0, bytes, on_host_.get());
}

} // namespace markov::opencl
