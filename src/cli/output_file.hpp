// The file that -o names.
#pragma once

#include <filesystem>
#include <string>

namespace markov::cli {

/// Finds the likely mistakes before long work rather than after it.
void check_output_path(const std::filesystem::path &path, const std::string &data_path);

/// Replaces a plain file whole or not at all. A link, a pipe or a device is written to.
void write_output_file(const std::filesystem::path &path, const std::string &content);

} // namespace markov::cli
