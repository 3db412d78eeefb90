#include "cli/output_file.hpp"

#include "cli/messages.hpp"

#include <unistd.h>

#include <cerrno>
#include <fstream>

namespace markov::cli {

void check_output_path(const std::filesystem::path &path, const std::string &data_path) {
    std::error_code ignored;
    if (std::filesystem::equivalent(path, data_path, ignored))
        throw UsageError("-o " + path.string() + " would replace the data");
    if (path.has_parent_path() && !std::filesystem::is_directory(path.parent_path(), ignored))
        throw Failure("cannot write " + path.string() + ": there is no such folder");
}

void write_output_file(const std::filesystem::path &path, const std::string &content) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const fs::file_status before = fs::symlink_status(path, ignored);
    const bool replaces = fs::is_regular_file(before) || !fs::exists(before);
    const fs::path draft =
        replaces ? fs::path(path.string() + "." + std::to_string(getpid()) + ".tmp") : path;
    std::ofstream file(draft, std::ios::binary);
    if (fs::is_regular_file(before))
        fs::permissions(draft, before.permissions(), ignored);
    file << content;
    file.close();
    std::error_code error;
    if (!file)
        error.assign(errno != 0 ? errno : EIO, std::generic_category());
    else if (replaces)
        fs::rename(draft, path, error);
    if (!error)
        return;
    if (replaces)
        fs::remove(draft, ignored);
    throw Failure("cannot write " + path.string() + ": " + error.message());
}

} // namespace markov::cli
