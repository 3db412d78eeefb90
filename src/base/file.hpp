// Whole files. Failures are MARKOV_ERROR_IO, and name the path and the system's reason.
#pragma once

#include <string>
#include <string_view>

namespace markov {

/// For JSON. Stops soon after a NUL byte or a first character that opens no object or array, so
/// that an endless device or a large file of another kind cannot fill memory.
std::string read_text_file(const std::string &path);

/// Replaces the file whole or not at all, as posix::Destination does.
void write_file_atomically(const std::string &path, std::string_view content);

} // namespace markov
