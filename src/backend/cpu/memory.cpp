#include "backend/cpu/memory.hpp"

#include <utility>

namespace markov::cpu {
namespace {

constexpr Index most_kept_bytes = Index{32} << 20;

thread_local AlignedArray<std::byte> kept;

} // namespace

// Taking the memory out, and not sharing it, lets a progress callback call the library.
Scratch::Scratch(Index bytes)
    : memory_(kept.size() >= bytes ? std::exchange(kept, {}) : AlignedArray<std::byte>(bytes)) {}

Scratch::~Scratch() {
    if (memory_.size() > kept.size() && memory_.size() <= most_kept_bytes)
        kept = std::move(memory_);
}

} // namespace markov::cpu
