#include "cli/output_file.hpp"

#include "cli/messages.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"

namespace markov::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t block_bytes = 1 << 16;

} // namespace

void check_output_path(const fs::path &path, const std::string &data_path) {
    std::error_code ignored;
    if (fs::equivalent(path, data_path, ignored))
        throw UsageError("-o " + path.string() + " would replace the data");
    if (path.has_parent_path() && !fs::is_directory(path.parent_path(), ignored))
        throw Failure("cannot write " + path.string() + ": there is no such folder");
}

Output::Output(const std::optional<std::string> &path) {
    if (path && *path != "-") {
        name_ = *path;
        attempt([&] { destination_.emplace(*path); });
        descriptor_ = destination_->descriptor();
        remove_on_signal(destination_->draft());
    }
    struct stat file = {};
    is_plain_file_ = fstat(descriptor_, &file) == 0 && S_ISREG(file.st_mode);
    is_terminal_ = isatty(descriptor_) != 0;
}

Output::~Output() {
    if (destination_)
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
    attempt([&] { posix::write_all(descriptor_, pending_); });
    pending_.clear();
}

void Output::finish() {
    flush();
    clear_progress();
    if (destination_)
        attempt([&] { destination_->commit(); });
}

void Output::attempt(const std::function<void()> &action) const try {
    action();
} catch (const std::system_error &error) {
    throw Failure("cannot write " + name_ + ": " + error.code().message());
}

void write_output_file(const fs::path &path, const std::string &content) {
    Output output(path.string());
    output.write(content);
    output.finish();
}

} // namespace markov::cli
