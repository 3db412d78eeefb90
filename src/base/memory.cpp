#include "base/memory.hpp"

#include "base/per_thread.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <new>

#include <sys/mman.h>

namespace markov {
namespace {

#ifdef __SANITIZE_ADDRESS__
/// Padding a block or keeping it would hide overruns and uses after release.
constexpr std::size_t least_kept_block = 0;
constexpr std::size_t most_kept_block = 0;
#else
/// The system's allocator reuses smaller blocks well enough.
constexpr std::size_t least_kept_block = std::size_t{16} << 10;
constexpr std::size_t most_kept_block = std::size_t{16} << 20;
#endif
/// With room for small blocks beside the largest, which they would otherwise push out.
constexpr std::size_t most_kept_bytes = std::size_t{20} << 20;

/// Blocks that may be kept are powers of two, so that they fit later requests.
std::size_t block_size(std::size_t bytes) {
    return bytes < least_kept_block || bytes > most_kept_block ? bytes : std::bit_ceil(bytes);
}

constexpr std::size_t huge_page = std::size_t{2} << 20;

std::align_val_t alignment_for(std::size_t bytes) {
    return std::align_val_t{bytes < huge_page ? alignment : huge_page};
}

/// Aligning by hand stays on the allocator's quick path. The byte before the block holds its
/// distance from the allocation.
void *new_small_block(std::size_t bytes) {
    auto *const start = static_cast<unsigned char *>(::operator new(bytes + alignment));
    const auto offset = alignment - reinterpret_cast<std::uintptr_t>(start) % alignment;
    start[offset - 1] = static_cast<unsigned char>(offset);
    return start + offset;
}

/// Huge pages take fewer faults to fill, and a large matrix then fits the TLB.
void *new_block(std::size_t bytes) {
    if (bytes < least_kept_block)
        return new_small_block(bytes);
    void *memory = ::operator new(bytes, alignment_for(bytes));
#ifdef MADV_HUGEPAGE
    if (bytes >= huge_page)
        madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

void free_block(void *memory, std::size_t bytes) {
    auto *const block = static_cast<unsigned char *>(memory);
    if (bytes < least_kept_block)
        ::operator delete(block - block[-1]);
    else
        ::operator delete(memory, alignment_for(bytes));
}

/// The blocks given back most recently, the oldest first.
class Store {
public:
    Store() = default;
    Store(const Store &) = delete;
    Store &operator=(const Store &) = delete;

    ~Store() {
        while (count_ > 0)
            free_oldest();
    }

    void *take(std::size_t bytes) {
        for (std::size_t index = count_; index-- > 0;)
            if (blocks_[index].bytes == bytes)
                return remove(index);
        return nullptr;
    }

    void keep(void *memory, std::size_t bytes) {
        while (count_ == blocks_.size() || bytes_ + bytes > most_kept_bytes)
            free_oldest();
        blocks_[count_++] = {memory, bytes};
        bytes_ += bytes;
    }

private:
    struct Block {
        void *memory;
        std::size_t bytes;
    };

    void free_oldest() {
        const std::size_t bytes = blocks_[0].bytes;
        free_block(remove(0), bytes);
    }

    void *remove(std::size_t index) {
        const Block block = blocks_[index];
        std::copy(blocks_.begin() + index + 1, blocks_.begin() + count_, blocks_.begin() + index);
        --count_;
        bytes_ -= block.bytes;
        return block.memory;
    }

    std::array<Block, 32> blocks_{};
    std::size_t count_ = 0;
    std::size_t bytes_ = 0;
};

/// Null if a block of this size is not to be kept.
Store *store_for(std::size_t size) {
    return size >= least_kept_block && size <= most_kept_block ? per_thread<Store>() : nullptr;
}

} // namespace

void *take_memory(std::size_t bytes) {
    const std::size_t size = block_size(bytes);
    Store *const store = store_for(size);
    void *kept = store != nullptr ? store->take(size) : nullptr;
    return kept != nullptr ? kept : new_block(size);
}

void give_memory(void *memory, std::size_t bytes) noexcept {
    const std::size_t size = block_size(bytes);
    if (Store *const store = store_for(size))
        store->keep(memory, size);
    else
        free_block(memory, size);
}

} // namespace markov
