#pragma once

#include "base/error.hpp"

#include <markov/markov.h>

namespace markov {

/// Turns the exception in flight into a status, and keeps its message for markov_last_error().
markov_status record_current_exception() noexcept;

/// Wraps the body of every entry point, so that no exception leaves the library.
template <class Body>
markov_status guard(const Body &body) noexcept {
    try {
        body();
        return MARKOV_OK;
    } catch (...) {
        return record_current_exception();
    }
}

} // namespace markov
