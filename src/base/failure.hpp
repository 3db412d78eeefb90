// What an exception means to a caller.
#pragma once

#include <markov/base.h>

#include <array>

namespace markov {

/// Fixed in size, so that running out of memory can be reported.
struct Failure {
    markov_status status = MARKOV_OK;
    std::array<char, 2048> message{};
};

/// Describes the exception in flight.
Failure current_failure() noexcept;

/// Throws it as an Error, even if no memory is left.
[[noreturn]] void throw_failure(const Failure &failure);

} // namespace markov
