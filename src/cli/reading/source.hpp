// The bytes of an input, which can be read in any order and more than once.
#pragma once

#include "cli/reading/options.hpp"

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>

namespace markov::cli {

/// How many bytes to read at a time. The fuzzer's inputs are short, and must span blocks too.
constexpr size_t read_size([[maybe_unused]] size_t usual) {
#ifdef MARKOV_FUZZER
    return 32;
#else
    return usual;
#endif
}

struct CloseFile {
    void operator()(std::FILE *file) const;
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// The path "-" is standard input.
File open_input(const std::string &path);

/// What messages call that input.
std::string input_name(const std::string &path);

/// Nothing if the bytes are not text in this encoding.
std::optional<std::string> to_utf8(std::string bytes, const std::string &encoding);

/// A file, or a copy of what came through a pipe. A pipe can be read only once, so whoever looks
/// at the start of an input to learn its format hands the same Source on to the reader.
class Source {
public:
    explicit Source(const std::string &path);

    const std::string &name() const { return name_; }
    uint64_t size() const { return size_; }

    /// Fills `bytes` from `offset`, and returns how many there were: fewer only at the end.
    size_t read(uint64_t offset, std::span<char> bytes) const;

    /// The first bytes, up to `count`.
    std::string head(size_t count) const;

    /// The same text in UTF-8, without a byte-order mark. It refuses binary files. An empty
    /// `encoding` means that of the mark; else UTF-8 if it is valid; else Windows-1252.
    Source as_text(const std::string &encoding) &&;

private:
    Source() = default;
    void append(std::span<const char> bytes);
    Source converted(const std::string &encoding) const;

    std::string name_;
    /// Small copies are in `memory_`, and large ones in an unlinked temporary file.
    File file_;
    std::string memory_;
    uint64_t start_ = 0;
    uint64_t size_ = 0;
    bool is_text_ = false;
};

/// For a `format` in which --skip-lines and --skip-footer would do nothing.
void refuse_skipping(const std::string &path, const ReadOptions &options,
                     const std::string &format);

} // namespace markov::cli
