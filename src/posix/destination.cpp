#include "posix/destination.hpp"

#include <atomic>

namespace markov::posix {
namespace {

namespace fs = std::filesystem;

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

/// As far as the user's rights and the file system allow. Failing that, the file stays private.
void copy_owner_and_mode(const struct stat &old, int descriptor) {
    [[maybe_unused]] const bool has_group =
        ::fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
        ::fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
    ::fchmod(descriptor, old.st_mode & 07777);
}

} // namespace

int Destination::open(const std::string &path) {
    target_ = follow_links(path);
    // Opening it anew would lose its position, and with that whatever else is written to it.
    if (names_own_descriptor(target_))
        return checked(::fcntl(std::stoi(target_.filename()), F_DUPFD_CLOEXEC, 0));
    if (struct stat old{}; ::stat(path.c_str(), &old) == 0) {
        if (!S_ISREG(old.st_mode))
            return checked(open_file(path, O_WRONLY));
        // A rename alone would replace a file that is protected from writing.
        checked(::faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS));
        replaced_ = old;
    }
    return create_draft();
}

/// Its name is short, in case the target's is as long as allowed.
int Destination::create_draft() {
    static std::atomic<unsigned> serial = 0;
    folder_ = folder_of(target_);
    const std::string stem = ".markov-" + std::to_string(::getpid()) + "-";
    for (;;) {
        draft_ = folder_ / (stem + std::to_string(serial++) + ".tmp");
        const int descriptor =
            open_file(draft_, O_WRONLY | O_CREAT | O_EXCL, replaced_ ? 0600 : 0666);
        has_draft_ = descriptor >= 0;
        if (has_draft_ || errno != EEXIST)
            return checked(descriptor);
    }
}

Destination::~Destination() {
    if (has_draft_)
        ::unlink(draft_.c_str());
}

void Destination::commit() {
    if (!has_draft_)
        return file_.close();
    if (replaced_)
        copy_owner_and_mode(*replaced_, descriptor());
    checked(uninterrupted([&] { return ::fsync(descriptor()); }));
    file_.close();
    checked(::rename(draft_.c_str(), target_.c_str()));
    has_draft_ = false;
    // The new file is in place, so a folder that cannot be synchronised is no failure.
    const Descriptor folder(open_file(folder_, O_RDONLY | O_DIRECTORY));
    if (folder.number() >= 0)
        ::fsync(folder.number());
}

} // namespace markov::posix
