// Where results go: standard output, or the file that -o names.
#pragma once

#include "posix/destination.hpp"

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace markov::cli {

/// Finds the likely mistakes before long work rather than after it.
void check_output_path(const std::filesystem::path &path, const std::string &data_path);

/// Writes in blocks, in constant memory. A plain file, or a link's, is replaced whole by finish()
/// or not at all; a pipe or a device is written to. A terminal gets printable() text.
class Output {
public:
    /// Nothing, or "-", is standard output.
    explicit Output(const std::optional<std::string> &path = {});
    ~Output();
    Output(const Output &) = delete;
    Output &operator=(const Output &) = delete;

    /// The text must not end within a character.
    void write(std::string_view text);
    /// Says how much of the whole has been written, for the progress bar.
    void advance(size_t done, size_t total) {
        fraction_ = static_cast<double>(done) / static_cast<double>(total);
    }
    void flush();
    void finish();

private:
    void attempt(const std::function<void()> &action) const;

    std::string name_ = "to standard output";
    std::optional<posix::Destination> destination_;
    int descriptor_ = STDOUT_FILENO;
    bool is_terminal_ = false;
    bool is_plain_file_ = false;
    std::string pending_;
    double fraction_ = 0;
};

void write_output_file(const std::filesystem::path &path, const std::string &content);

} // namespace markov::cli
