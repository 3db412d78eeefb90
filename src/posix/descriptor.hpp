// File descriptors. Failures are std::system_error.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

namespace markov::posix {

/// Passes on the result of a system call, or throws its error.
template <class Result>
Result checked(Result result) {
    // Allocating the exception may change errno.
    if (const int reason = errno; result < 0)
        throw std::system_error(reason, std::generic_category());
    return result;
}

template <class Call>
auto uninterrupted(const Call &call) {
    auto result = call();
    while (result < 0 && errno == EINTR)
        result = call();
    return result;
}

/// Negative if it fails, with the reason in errno.
inline int open_file(const std::filesystem::path &path, int flags, mode_t mode = 0) {
    return uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode); });
}

inline void write_all(int descriptor, std::string_view content) {
    while (!content.empty())
        content.remove_prefix(checked(
            uninterrupted([&] { return ::write(descriptor, content.data(), content.size()); })));
}

class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    ~Descriptor() {
        if (number_ >= 0)
            ::close(number_);
    }
    Descriptor(const Descriptor &) = delete;
    Descriptor &operator=(const Descriptor &) = delete;

    int number() const { return number_; }
    /// Some file systems report a failed write only here.
    void close() { checked(::close(std::exchange(number_, -1))); }

private:
    int number_;
};

} // namespace markov::posix
