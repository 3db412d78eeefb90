// The one exception type, which the C API turns into a status and a message.
#pragma once

#include <markov/base.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace markov {

class Error : public std::runtime_error {
public:
    Error(markov_status status, const std::string &message)
        : std::runtime_error(message), status_(status) {}

    markov_status status() const { return status_; }

private:
    markov_status status_;
};

/// The shortest text that reads back as `value`, in any locale.
std::string number_text(double value);

/// Joins strings and numbers.
template <class... Parts>
std::string text(const Parts &...parts) {
    std::string result;
    const auto append = [&result]<class Part>(const Part &part) {
        if constexpr (std::is_floating_point_v<Part>)
            result += number_text(part);
        else if constexpr (std::is_integral_v<Part>)
            result += std::to_string(part);
        else
            result += std::string_view(part);
    };
    (append(parts), ...);
    return result;
}

template <class... Parts>
[[noreturn]] void fail(markov_status status, const Parts &...parts) {
    throw Error(status, text(parts...));
}

/// Refuses the caller's input. The message should name the argument, the index and the value.
template <class... Parts>
[[noreturn]] void reject(const Parts &...parts) {
    fail(MARKOV_ERROR_INVALID_ARGUMENT, parts...);
}

} // namespace markov
