// Compiled programs on disk.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace markov::opencl {

using Binary = std::vector<unsigned char>;

/// Any number of processes may share a folder. A file that cannot be read or written, or that is
/// damaged, is a miss and never an error.
class ProgramCache {
public:
    /// The cache that the environment asks for, if any. Without a `default_is_on` it must name a
    /// folder.
    static std::optional<ProgramCache> from_environment(bool default_is_on);

    bool is_empty() const;
    /// `key` holds all that the binary depends on.
    std::optional<Binary> find(const std::string &key) const;
    void keep(const std::string &key, const Binary &binary) const;

private:
    explicit ProgramCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

    std::filesystem::path path_of(const std::string &key) const;
    void trim() const;

    std::filesystem::path folder_;
};

} // namespace markov::opencl
