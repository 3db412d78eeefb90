// Large transfers, which cross in pieces through pinned memory.
#pragma once

#include "backend/opencl/workspace.hpp"

namespace markov::opencl {

struct Link {
    Device &device;
    const Context &context;
};

/// The context's threads fill or drain one piece while the other crosses.
class Transit {
public:
    /// Fills or drains some packed rows at `host`. It is called from several threads at once.
    using HostWork = std::function<void(Index first, Index rows, void *host)>;
    /// Queues work on some rows, which lie packed at the start of `piece`.
    using DeviceWork = std::function<void(Index first, Index rows, const Buffer &piece)>;

    /// Uploads return once the last piece is queued. Here and in download(), the rows on the device
    /// begin after `skipped` others.
    void upload(const Link &link, Index rows, Index row_bytes, const HostWork &fill,
                const Buffer &target, Index skipped = 0);
    void upload(const Link &link, Index rows, Index row_bytes, const HostWork &fill,
                const DeviceWork &consume);
    void download(const Link &link, const Buffer &source, Index rows, Index row_bytes,
                  const HostWork &drain, Index skipped = 0);

private:
    struct Piece {
        PinnedMemory memory;
        PendingCopy copy;
    };

    /// The piece for the `index`th part of a transfer, once it is free.
    Piece &claim(Device &device, Index index, Index bytes);
    /// With `consume`, each piece lands at the start of `target`.
    void send(const Link &link, Index rows, Index row_bytes, const HostWork &fill,
              const Buffer &target, Index skipped, const DeviceWork &consume);

    std::array<Piece, 2> pieces_;
    GrowingBuffer landing_;
};

} // namespace markov::opencl
