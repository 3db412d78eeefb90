#include "cli/reading/source.hpp"

#include "cli/messages.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace markov::cli {
namespace {

constexpr size_t largest_copy_in_memory = 4 << 20;

[[noreturn]] void fail_to_read(const std::string &name) {
    throw Failure("cannot read " + name + ": " + std::strerror(errno));
}

[[noreturn]] void fail_to_copy(const std::string &name) {
    throw Failure("cannot keep a temporary copy of " + name + ": " + std::strerror(errno) +
                  " (TMPDIR names the folder for it)");
}

File unlinked_file(const std::string &name) {
    std::error_code error;
    const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
    errno = error.value();
    std::string path = folder / "markov-XXXXXX";
    const int descriptor = error ? -1 : mkstemp(path.data());
    if (descriptor < 0)
        fail_to_copy(name);
    unlink(path.c_str());
    File file(fdopen(descriptor, "w+b"));
    if (!file)
        fail_to_copy(name);
    return file;
}

} // namespace

void CloseFile::operator()(std::FILE *file) const {
    if (file != stdin)
        std::fclose(file);
}

File open_input(const std::string &path) {
    File file(path == "-" ? stdin : std::fopen(path.c_str(), "rb"));
    if (!file)
        fail_to_read(path);
    return file;
}

std::string input_name(const std::string &path) {
    return path == "-" ? "standard input" : path;
}

Source::Source(const std::string &path) : name_(input_name(path)) {
    File input = open_input(path);
    struct stat status {};
    if (fstat(fileno(input.get()), &status) != 0)
        fail_to_read(name_);
    if (S_ISREG(status.st_mode) && status.st_size > 0) {
        // The shell may have read the first lines of standard input already.
        start_ = std::clamp<off_t>(ftello(input.get()), 0, status.st_size);
        size_ = status.st_size - start_;
        file_ = std::move(input);
        return;
    }
    std::vector<char> block(1 << 18);
    while (!std::feof(input.get())) {
        const size_t count = std::fread(block.data(), 1, block.size(), input.get());
        if (std::ferror(input.get()))
            fail_to_read(name_);
        append({block.data(), count});
    }
}

void Source::append(std::span<const char> bytes) {
    size_ += bytes.size();
    memory_.append(bytes.data(), bytes.size());
    if (size_ <= largest_copy_in_memory)
        return;
    if (!file_)
        file_ = unlinked_file(name_);
    if (std::fwrite(memory_.data(), 1, memory_.size(), file_.get()) != memory_.size() ||
        std::fflush(file_.get()) != 0)
        fail_to_copy(name_);
    memory_.clear();
}

size_t Source::read(uint64_t offset, std::span<char> bytes) const {
    if (offset >= size_)
        return 0;
    const size_t count = std::min<uint64_t>(bytes.size(), size_ - offset);
    if (!file_)
        return memory_.copy(bytes.data(), count, start_ + offset);
    for (size_t done = 0; done < count;) {
        const ssize_t got = pread(fileno(file_.get()), bytes.data() + done, count - done,
                                  static_cast<off_t>(start_ + offset + done));
        if (got == 0)
            throw Failure(name_ + ": the file changed while it was being read");
        if (got < 0 && errno != EINTR)
            fail_to_read(name_);
        done += std::max<ssize_t>(got, 0);
    }
    return count;
}

std::string Source::head(size_t count) const {
    std::string bytes(std::min<uint64_t>(count, size_), '\0');
    read(0, bytes);
    return bytes;
}

void refuse_skipping(const std::string &path, const ReadOptions &options,
                     const std::string &format) {
    if (options.skip_lines > 0 || options.skip_footer > 0)
        throw Failure(path + ": " + (options.skip_lines > 0 ? "--skip-lines" : "--skip-footer") +
                      " does not go with " + format);
}

} // namespace markov::cli
