#include "backend/opencl/transit.hpp"

namespace markov::opencl {
namespace {

/// Nothing overlaps the first and last pieces, so there are several; but each costs a few calls.
Index rows_per_piece(const Device &device, Index rows, Index row_bytes) {
    const Index bytes =
        std::min({std::clamp(rows * row_bytes / 8, Index{2} << 20, Index{16} << 20),
                  device.limits().memory_bytes / 32, device.limits().largest_buffer / 2});
    return std::min(divide_up(bytes, row_bytes), rows);
}

void share(const Context &context, Index first, Index rows, Index row_bytes, void *host,
           const Transit::HostWork &work) {
    constexpr Index task_bytes = Index{64} << 10;
    const Index task_rows = divide_up(task_bytes, row_bytes);
    context.pool.run(divide_up(rows, task_rows), context.progress, [&](Index task) {
        const Index from = task * task_rows;
        work(first + from, std::min(task_rows, rows - from),
             static_cast<std::byte *>(host) + from * row_bytes);
    });
    context.progress.poll();
}

} // namespace

Transit::Piece &Transit::claim(Device &device, Index index, Index bytes) {
    Piece &piece = pieces_[index % pieces_.size()];
    piece.copy.wait();
    piece.memory.reserve(device, bytes);
    return piece;
}

void Transit::send(const Link &link, Index rows, Index row_bytes, const HostWork &fill,
                   const Buffer &target, Index skipped, const DeviceWork &consume) {
    const Index piece_rows = rows_per_piece(link.device, rows, row_bytes);
    const cl::CommandQueue &queue = link.device.queue();
    for (Index first = 0; first < rows; first += piece_rows) {
        const Index count = std::min(piece_rows, rows - first);
        Piece &piece = claim(link.device, first / piece_rows, piece_rows * row_bytes);
        share(link.context, first, count, row_bytes, piece.memory.get(), fill);
        queue.enqueueWriteBuffer(target.memory(), CL_FALSE,
                                 consume ? 0 : (skipped + first) * row_bytes, count * row_bytes,
                                 piece.memory.get(), nullptr, piece.copy.event());
        if (consume)
            consume(first, count, target);
        queue.flush();
    }
}

void Transit::upload(const Link &link, Index rows, Index row_bytes, const HostWork &fill,
                     const Buffer &target, Index skipped) {
    send(link, rows, row_bytes, fill, target, skipped, nullptr);
}

void Transit::upload(const Link &link, Index rows, Index row_bytes, const HostWork &fill,
                     const DeviceWork &consume) {
    send(link, rows, row_bytes, fill,
         landing_.reserve(link.device, rows_per_piece(link.device, rows, row_bytes) * row_bytes), 0,
         consume);
}

void Transit::download(const Link &link, const Buffer &source, Index rows, Index row_bytes,
                       const HostWork &drain, Index skipped) {
    const Index piece_rows = rows_per_piece(link.device, rows, row_bytes);
    const cl::CommandQueue &queue = link.device.queue();
    const auto request = [&](Index first) -> Piece * {
        if (first >= rows)
            return nullptr;
        Piece &piece = claim(link.device, first / piece_rows, piece_rows * row_bytes);
        queue.enqueueReadBuffer(source.memory(), CL_FALSE, (skipped + first) * row_bytes,
                                std::min(piece_rows, rows - first) * row_bytes, piece.memory.get(),
                                nullptr, piece.copy.event());
        queue.flush();
        return &piece;
    };
    Piece *next = request(0);
    for (Index first = 0; next != nullptr; first += piece_rows) {
        Piece *const piece = std::exchange(next, request(first + piece_rows));
        piece->copy.wait();
        share(link.context, first, std::min(piece_rows, rows - first), row_bytes,
              piece->memory.get(), drain);
    }
}

} // namespace markov::opencl
