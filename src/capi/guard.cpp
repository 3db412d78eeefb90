#include "capi/guard.hpp"

#include <array>
#include <cstdio>
#include <new>

namespace markov {
namespace {

/// Fixed in size, so that running out of memory can be reported.
thread_local std::array<char, 2048> last_error{};

markov_status record(markov_status status, const char *message) {
    std::snprintf(last_error.data(), last_error.size(), "%s", message);
    return status;
}

} // namespace

markov_status record_current_exception() noexcept {
    try {
        throw;
    } catch (const Error &error) {
        return record(error.status(), error.what());
    } catch (const std::bad_alloc &) {
        return record(MARKOV_ERROR_OUT_OF_MEMORY, "out of memory");
    } catch (const std::length_error &) {
        return record(MARKOV_ERROR_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception &error) {
        return record(MARKOV_ERROR_INTERNAL, error.what());
    } catch (...) {
        return record(MARKOV_ERROR_INTERNAL, "an unknown exception");
    }
}

} // namespace markov

const char *markov_last_error() {
    return markov::last_error.data();
}

const char *markov_version() {
    return MARKOV_VERSION;
}
