// Each target reads one input, and returns whether it was accepted. A finding ends the process.
#pragma once

#include <string>
#include <string_view>

namespace markov::fuzz {

bool read_library_file(std::string_view input);

bool read_table(std::string_view input);
bool follow_rows(std::string_view input);
bool read_fasta(std::string_view input);
bool read_npy(std::string_view input);
bool read_matrix(std::string_view input);
bool read_edges(std::string_view input);
bool read_matrix_market(std::string_view input);

/// Ends the process with a finding unless the promise is kept.
void require(bool is_kept, std::string_view promise);

/// A file without a name, whose path serves this process.
class MemoryFile {
public:
    explicit MemoryFile(std::string_view content);
    ~MemoryFile();
    MemoryFile(const MemoryFile &) = delete;
    MemoryFile &operator=(const MemoryFile &) = delete;

    const std::string &path() const { return path_; }

private:
    int descriptor_;
    std::string path_;
};

} // namespace markov::fuzz
