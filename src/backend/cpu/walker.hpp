#pragma once

#include "backend/backend.hpp"

namespace markov::cpu {

/// Backend::walker on the CPU.
std::unique_ptr<Walker> make_walker(const Context &context, const Transitions &links,
                                    const Jumps &jumps, const Copies &copies);

} // namespace markov::cpu
