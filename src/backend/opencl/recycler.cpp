#include "backend/opencl/recycler.hpp"

namespace markov::opencl {
namespace {

/// Enough for the models that an accelerated fit holds at once.
constexpr std::size_t most_blocks = 16;

} // namespace

bool Recycler::suits(Index bytes, Index memory_bytes) {
    return bytes <= std::min(Index{1} << 20, memory_bytes / 16 / Index{most_blocks});
}

std::shared_ptr<const cl::Buffer> Recycler::lend(const cl::Context &context,
                                                 const cl::CommandQueue &queue,
                                                 std::span<const std::byte> contents) {
    const std::lock_guard lock(mutex_);
    auto found = std::ranges::find_if(blocks_, [&](const auto &block) {
        return block.use_count() == 1 && block->contents.size() == contents.size() &&
               block->write.is_over();
    });
    std::shared_ptr<Block> block;
    if (found != blocks_.end()) {
        block = std::move(*found);
        blocks_.erase(found);
    } else {
        block = std::make_shared<Block>();
        block->memory = cl::Buffer(context, CL_MEM_READ_ONLY, contents.size());
        if (blocks_.size() == most_blocks)
            blocks_.erase(blocks_.begin());
    }
    // The queue is in order, so kernels that read the old contents finish first.
    block->contents.assign(contents.begin(), contents.end());
    queue.enqueueWriteBuffer(block->memory, CL_FALSE, 0, contents.size(), block->contents.data(),
                             nullptr, block->write.event());
    blocks_.push_back(block);
    return {block, &block->memory};
}

} // namespace markov::opencl
