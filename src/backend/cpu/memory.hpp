// Aligned memory for the kernels.
#pragma once

#include "base/numbers.hpp"

#include <memory>
#include <new>

namespace markov::cpu {

inline constexpr std::size_t alignment = 64;

/// Uninitialised, and aligned for any SIMD vector.
template <class T>
class AlignedArray {
public:
    AlignedArray() = default;
    explicit AlignedArray(Index size)
        : size_(size), values_(static_cast<T *>(
                           ::operator new (size * sizeof(T), std::align_val_t{alignment}))) {}

    T *data() const { return values_.get(); }
    Index size() const { return size_; }

private:
    struct Free {
        void operator()(T *values) const {
            ::operator delete (values, std::align_val_t{alignment});
        }
    };

    Index size_ = 0;
    std::unique_ptr<T, Free> values_;
};

/// This thread's scratch memory. It is kept between uses, unless it is large, because touching
/// fresh pages costs as much as a sweep over them.
class Scratch {
public:
    explicit Scratch(Index bytes);
    ~Scratch();
    Scratch(const Scratch &) = delete;
    Scratch &operator=(const Scratch &) = delete;

    std::byte *data() const { return memory_.data(); }

private:
    AlignedArray<std::byte> memory_;
};

} // namespace markov::cpu
