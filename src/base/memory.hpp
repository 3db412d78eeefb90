// Aligned memory, and memory that a thread keeps between calls.
#pragma once

#include "base/numbers.hpp"

#include <memory>
#include <vector>

namespace markov {

/// Enough for any SIMD vector.
inline constexpr Index alignment = 64;

/// Aligned, uninitialised memory. Touching fresh pages costs as much as a sweep over them, so each
/// thread keeps a bounded amount of what it gives back, for its next requests.
void *take_memory(std::size_t bytes);
void give_memory(void *memory, std::size_t bytes) noexcept;

template <class T>
struct RecyclingAllocator {
    using value_type = T;

    RecyclingAllocator() = default;
    template <class Other>
    explicit RecyclingAllocator(const RecyclingAllocator<Other> &) {}

    T *allocate(std::size_t count) { return static_cast<T *>(take_memory(count * sizeof(T))); }
    void deallocate(T *values, std::size_t count) { give_memory(values, count * sizeof(T)); }
    bool operator==(const RecyclingAllocator &) const = default;
};

/// For lists that each call builds afresh.
template <class T>
using RecycledVector = std::vector<T, RecyclingAllocator<T>>;

/// A fixed number of uninitialised elements from take_memory().
template <class T>
class AlignedArray {
public:
    explicit AlignedArray(Index size)
        : values_(static_cast<T *>(take_memory(size * sizeof(T))), Give{size}) {}

    T *data() const { return values_.get(); }
    Index size() const { return values_.get_deleter().size; }

private:
    struct Give {
        Index size;
        void operator()(T *values) const { give_memory(values, size * sizeof(T)); }
    };

    std::unique_ptr<T, Give> values_;
};

} // namespace markov
