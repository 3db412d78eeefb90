#include "base/file.hpp"

#include "base/error.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

namespace markov {
namespace {

namespace fs = std::filesystem;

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

int open_file(const fs::path &path, int flags, mode_t mode = 0) {
    return uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode); });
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

void write_all(int descriptor, std::string_view content) {
    while (!content.empty())
        content.remove_prefix(checked(
            uninterrupted([&] { return ::write(descriptor, content.data(), content.size()); })));
}

fs::path folder_of(const fs::path &path) {
    return path.has_parent_path() ? path.parent_path() : ".";
}

bool names_own_descriptor(const fs::path &path) {
    std::error_code absent;
    return fs::is_symlink(path, absent) && fs::equivalent(folder_of(path), "/proc/self/fd", absent);
}

/// The end of a chain of symbolic links, which need not exist.
fs::path follow_links(fs::path path) {
    constexpr int most_links = 40;
    for (int links = 0; fs::is_symlink(path) && !names_own_descriptor(path); ++links) {
        if (links == most_links)
            throw std::system_error(ELOOP, std::generic_category());
        path = folder_of(path) / fs::read_symlink(path);
    }
    return path;
}

/// Creates a file beside `target`. Its name is short, in case the target's is as long as allowed.
int create_temporary(const fs::path &target, mode_t mode, fs::path &temporary) {
    static std::atomic<unsigned> serial = 0;
    for (;;) {
        temporary = folder_of(target) / text(".markov-", ::getpid(), "-", serial++, ".tmp");
        const int descriptor = open_file(temporary, O_WRONLY | O_CREAT | O_EXCL, mode);
        if (descriptor >= 0 || errno != EEXIST)
            return checked(descriptor);
    }
}

/// As far as the user's rights and the file system allow. Failing that, the file stays private.
void copy_owner_and_mode(const struct stat &old, int descriptor) {
    [[maybe_unused]] const bool has_group =
        ::fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
        ::fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
    ::fchmod(descriptor, old.st_mode & 07777);
}

void replace(const fs::path &target, const struct stat *old, std::string_view content) {
    if (old != nullptr) // A rename alone would replace a file that is protected from writing.
        checked(::faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS));
    const fs::path folder_path = folder_of(target);
    fs::path temporary;
    Descriptor file(create_temporary(target, old != nullptr ? 0600 : 0666, temporary));
    try {
        write_all(file.number(), content);
        if (old != nullptr)
            copy_owner_and_mode(*old, file.number());
        checked(uninterrupted([&] { return ::fsync(file.number()); }));
        file.close();
        checked(::rename(temporary.c_str(), target.c_str()));
    } catch (...) {
        ::unlink(temporary.c_str());
        throw;
    }
    // The new file is in place, so a folder that cannot be synchronised is no failure.
    const Descriptor folder(open_file(folder_path, O_RDONLY | O_DIRECTORY));
    if (folder.number() >= 0)
        ::fsync(folder.number());
}

} // namespace

std::string read_text_file(const std::string &path) try {
    const Descriptor file(checked(open_file(path, O_RDONLY)));
    std::string content;
    std::string block(std::size_t{1} << 16, '\0');
    for (;;) {
        const auto bytes = checked(
            uninterrupted([&] { return ::read(file.number(), block.data(), block.size()); }));
        content.append(block, 0, bytes);
        if (bytes == 0 || content.find('\0', content.size() - bytes) != std::string::npos)
            return content;
        // 0xEF begins a byte-order mark.
        if (content.size() >= block.size() && !std::strchr("{[ \t\r\n\xEF", content[0]))
            return content;
    }
} catch (const std::system_error &error) {
    fail(MARKOV_ERROR_IO, "cannot read \"", path, "\": ", error.code().message());
}

void write_file_atomically(const std::string &path, std::string_view content) try {
    const fs::path target = follow_links(path);
    // Opening it anew would lose its position, and with that whatever else is written to it.
    if (names_own_descriptor(target))
        return write_all(std::stoi(target.filename()), content);
    struct stat old {};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    if (!exists || S_ISREG(old.st_mode))
        return replace(target, exists ? &old : nullptr, content);
    Descriptor stream(checked(open_file(path, O_WRONLY)));
    write_all(stream.number(), content);
    stream.close();
} catch (const std::system_error &error) {
    fail(MARKOV_ERROR_IO, "cannot write \"", path, "\": ", error.code().message());
}

} // namespace markov
