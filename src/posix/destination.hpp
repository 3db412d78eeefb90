// Writing a file whole or not at all. Failures are std::system_error.
#pragma once

#include "posix/descriptor.hpp"

#include <sys/stat.h>

#include <optional>
#include <string>

namespace markov::posix {

/// A plain file is written as a draft beside it, which commit() puts in its place, keeping its
/// owner, its mode and any symbolic links to it. What cannot be replaced (a pipe, a device, an open
/// descriptor such as /dev/stdout) is written to.
class Destination {
public:
    explicit Destination(const std::string &path) : file_(open(path)) {}
    /// Removes a draft that was not committed.
    ~Destination();
    Destination(const Destination &) = delete;
    Destination &operator=(const Destination &) = delete;

    int descriptor() const { return file_.number(); }
    /// The draft's path, or null if there is none. It lasts as long as this object.
    const char *draft() const { return has_draft_ ? draft_.c_str() : nullptr; }
    void commit();

private:
    int open(const std::string &path);
    int create_draft();

    std::filesystem::path target_;
    std::filesystem::path folder_;
    std::filesystem::path draft_;
    std::optional<struct stat> replaced_;
    bool has_draft_ = false;
    /// Last, since opening it sets the others.
    Descriptor file_;
};

} // namespace markov::posix
