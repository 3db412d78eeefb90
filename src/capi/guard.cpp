#include "capi/guard.hpp"

#include "base/failure.hpp"

namespace markov {
namespace {

thread_local Failure last_failure;

} // namespace

markov_status record_current_exception() noexcept {
    last_failure = current_failure();
    return last_failure.status;
}

} // namespace markov

const char *markov_last_error() {
    return markov::last_failure.message.data();
}

const char *markov_version() {
    return MARKOV_VERSION;
}
