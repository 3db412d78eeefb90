#include "backend/opencl/station.hpp"

namespace markov::opencl {

Index Station::affordable_bytes(Index count, Index element_bytes) const {
    // Kernels would take an empty buffer for an absent Tensor.
    const Index bytes = device_->buffer_bytes(std::max<Index>(count, 1), element_bytes);
    if (const Index budget = context_.tuning.device_memory;
        budget > 0 && *charged_ + bytes > budget)
        fail(MARKOV_ERROR_OUT_OF_MEMORY, "the call needs at least ", *charged_ + bytes,
             " bytes on the OpenCL device, but the setting device_memory allows ", budget);
    return bytes;
}

std::unique_ptr<DeviceStorage> Station::allocate(Index count, Index element_bytes) {
    const Index bytes = affordable_bytes(count, element_bytes);
    auto storage = std::make_unique<DeviceStorage>();
    storage->device = device_;
    storage->buffer = checked([&] { return device_->allocate(bytes); });
    *charged_ += bytes;
    storage->charge = {nullptr, [charged = charged_, bytes](void *) { *charged -= bytes; }};
    return storage;
}

const Buffer &Station::reserve(GrowingBuffer &scratch, Index count, Index element_bytes) const {
    const Index bytes = affordable_bytes(count, element_bytes);
    checked([&] { scratch.reserve(*device_, bytes); });
    return scratch.get();
}

const Buffer &Station::buffer_of(const Tensor &tensor) {
    static const Buffer none;
    return tensor.is_absent() ? none : static_cast<const DeviceStorage *>(tensor.storage)->buffer;
}

} // namespace markov::opencl
