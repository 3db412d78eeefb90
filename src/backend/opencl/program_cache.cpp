// A file holds a checksum of its remainder, then the whole key, a NUL, and the binary.
#include "backend/opencl/program_cache.hpp"

#include "base/error.hpp"
#include "base/file.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace markov::opencl {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_bytes = std::uintmax_t{128} << 20;
constexpr std::string_view extension = ".markov-program";

std::string hash_line(std::string_view bytes) {
    return text(std::hash<std::string_view>()(bytes), "\n");
}

fs::path path_from(const char *variable) {
    const char *value = std::getenv(variable);
    return value != nullptr ? value : "";
}

/// Empty if it is no regular file of a plausible size.
std::string read_entry(const fs::path &path) {
    std::error_code error;
    const auto bytes = fs::file_size(path, error);
    if (error || bytes > most_bytes)
        return {};
    std::string content(bytes, '\0');
    std::ifstream file(path, std::ios::binary);
    return file.read(content.data(), std::ssize(content)) ? content : std::string();
}

} // namespace

std::optional<ProgramCache> ProgramCache::from_environment(bool default_is_on) {
    if (const fs::path named = path_from("MARKOV_KERNEL_CACHE"); !named.empty())
        return named == "off" ? std::nullopt : std::optional(ProgramCache(named));
    for (const fs::path &base : {path_from("XDG_CACHE_HOME"), path_from("HOME") / ".cache"})
        if (default_is_on && base.is_absolute())
            return ProgramCache(base / "libmarkov");
    return std::nullopt;
}

bool ProgramCache::is_empty() const {
    std::error_code error;
    return fs::is_empty(folder_, error) || error;
}

fs::path ProgramCache::path_of(const std::string &key) const {
    return folder_ / text(std::hash<std::string>()(key), extension);
}

std::optional<Binary> ProgramCache::find(const std::string &key) const {
    const fs::path path = path_of(key);
    const std::string content = read_entry(path);
    const auto body = std::string_view(content).substr(content.find('\n') + 1);
    if (!content.starts_with(hash_line(body)) || !body.starts_with(key + '\0'))
        return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return Binary(body.begin() + std::ssize(key) + 1, body.end());
}

void ProgramCache::keep(const std::string &key, const Binary &binary) const {
    std::string body = key + '\0';
    body.append(binary.begin(), binary.end());
    try {
        // Whoever can write here chooses the code that runs.
        if (fs::create_directories(folder_))
            fs::permissions(folder_, fs::perms::owner_all);
        // Whatever lies there is of no use, and may be protected or a link.
        fs::remove(path_of(key));
        write_file_atomically(path_of(key), hash_line(body) + body);
        trim();
    } catch (const std::runtime_error &) {
        // The program is built again next time.
    }
}

/// Removes the entries used longest ago, and never a file of anyone else's.
void ProgramCache::trim() const {
    struct Entry {
        fs::file_time_type used;
        std::uintmax_t bytes;
        fs::path path;
    };
    std::vector<Entry> entries;
    std::error_code gone;
    for (const fs::directory_entry &file : fs::directory_iterator(folder_))
        if (const auto bytes = file.file_size(gone); !gone && file.path().extension() == extension)
            entries.push_back({file.last_write_time(gone), bytes, file.path()});
    std::ranges::sort(entries, std::greater(), &Entry::used);
    std::uintmax_t total = 0;
    for (const Entry &entry : entries) {
        total += entry.bytes;
        if (total > most_bytes)
            fs::remove(entry.path, gone);
    }
}

} // namespace markov::opencl
