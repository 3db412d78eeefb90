#include "base/failure.hpp"

#include "base/error.hpp"

#include <new>

namespace markov {
namespace {

Failure failure_of(markov_status status, std::string_view message) {
    Failure failure{status};
    message.copy(failure.message.data(), failure.message.size() - 1);
    return failure;
}

class CarriedFailure final : public Error {
public:
    explicit CarriedFailure(const Failure &failure)
        : Error(failure.status, {}), failure_(failure) {}
    const char *what() const noexcept override { return failure_.message.data(); }

private:
    Failure failure_;
};

} // namespace

void throw_failure(const Failure &failure) {
    throw CarriedFailure(failure);
}

Failure current_failure() noexcept {
    try {
        throw;
    } catch (const Error &error) {
        return failure_of(error.status(), error.what());
    } catch (const std::bad_alloc &) {
        return failure_of(MARKOV_ERROR_OUT_OF_MEMORY, "out of memory");
    } catch (const std::length_error &) {
        return failure_of(MARKOV_ERROR_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception &error) {
        return failure_of(MARKOV_ERROR_INTERNAL, error.what());
    } catch (...) {
        return failure_of(MARKOV_ERROR_INTERNAL, "an unknown exception");
    }
}

} // namespace markov
