#include "cli/output_file.hpp"

#include "cli/messages.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace markov::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t block_bytes = 1 << 16;

/// The plain file that a path leads to or would make; empty if it names anything else.
fs::path replaceable_file(const fs::path &path) {
    std::error_code ignored;
    if (!fs::exists(fs::symlink_status(path, ignored)))
        return path;
    struct stat file = {};
    struct stat standard = {};
    if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode))
        return {};
    // /dev/stdout is a link to a file that the shell holds open.
    const bool is_standard_output = fstat(STDOUT_FILENO, &standard) == 0 &&
                                    standard.st_dev == file.st_dev &&
                                    standard.st_ino == file.st_ino;
    return is_standard_output ? fs::path() : fs::canonical(path, ignored);
}

} // namespace

void check_output_path(const fs::path &path, const std::string &data_path) {
    std::error_code ignored;
    if (fs::equivalent(path, data_path, ignored))
        throw UsageError("-o " + path.string() + " would replace the data");
    if (path.has_parent_path() && !fs::is_directory(path.parent_path(), ignored))
        throw Failure("cannot write " + path.string() + ": there is no such folder");
}

Output::Output(const std::optional<std::string> &path) : descriptor_(STDOUT_FILENO) {
    if (path && *path != "-") {
        name_ = *path;
        target_ = replaceable_file(*path);
        struct stat before = {};
        const bool replaces = !target_.empty() && stat(target_.c_str(), &before) == 0;
        if (!target_.empty())
            draft_ = target_ + "." + std::to_string(getpid()) + ".tmp";
        descriptor_ = open(draft_.empty() ? path->c_str() : draft_.c_str(),
                           O_WRONLY | O_CREAT | O_CLOEXEC | (draft_.empty() ? O_APPEND : O_EXCL),
                           replaces ? 0600 : 0666);
        if (descriptor_ < 0)
            fail();
        owns_descriptor_ = true;
        if (!draft_.empty())
            remove_on_signal(draft_.c_str());
        if (replaces)
            fchmod(descriptor_, before.st_mode & 0777);
    }
    struct stat file = {};
    is_plain_file_ = fstat(descriptor_, &file) == 0 && S_ISREG(file.st_mode);
    is_terminal_ = isatty(descriptor_) != 0;
}

Output::~Output() {
    if (owns_descriptor_)
        close(descriptor_);
    if (draft_.empty())
        return;
    unlink(draft_.c_str());
    remove_on_signal(nullptr);
}

void Output::write(std::string_view text) {
    pending_ += text;
    if (pending_.size() >= block_bytes)
        flush();
}

void Output::flush() {
    // What reads a pipe may be writing to the terminal.
    if (!is_plain_file_)
        clear_progress();
    else if (fraction_ > 0)
        show_progress("writing", fraction_);
    if (is_terminal_)
        pending_ = printable(pending_, "\n\t");
    for (std::string_view rest = pending_; !rest.empty();) {
        const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
        if (written >= 0)
            rest.remove_prefix(written);
        else if (errno != EINTR)
            fail();
    }
    pending_.clear();
}

void Output::finish() {
    flush();
    clear_progress();
    if (std::exchange(owns_descriptor_, false) && close(descriptor_) != 0)
        fail();
    if (draft_.empty())
        return;
    if (rename(draft_.c_str(), target_.c_str()) != 0)
        fail();
    remove_on_signal(nullptr);
    draft_.clear();
}

void Output::fail() const {
    const std::string reason = std::generic_category().message(errno);
    throw Failure("cannot write " + name_ + ": " + reason);
}

void write_output_file(const fs::path &path, const std::string &content) {
    Output output(path.string());
    output.write(content);
    output.finish();
}

} // namespace markov::cli
