#include "cli/messages.hpp"
#include "cli/reading/source.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace markov::cli {
namespace {

using namespace std::string_view_literals;

constexpr size_t block_size = read_size(1 << 18);

void refuse_other_formats(const Source &source) {
    constexpr std::array<std::pair<std::string_view, const char *>, 10> formats{{
        {"PK\x03\x04", "a workbook (xlsx, ods) or a zip archive; save the sheet as CSV"},
        {"\xD0\xCF\x11\xE0", "an Excel workbook (xls); save the sheet as CSV"},
        {"\x1F\x8B", "compressed with gzip; pipe it through zcat, and give - as the file"},
        {"BZh91AY", "compressed with bzip2; pipe it through bzcat, and give - as the file"},
        {"\xFD\x37zXZ", "compressed with xz; pipe it through xzcat, and give - as the file"},
        {"\x28\xB5\x2F\xFD",
         "compressed with zstd; pipe it through zstdcat, and give - as the file"},
        {"PAR1\x15", "a Parquet file; export it as CSV"},
        {"\x89HDF", "an HDF5 file; export it as CSV"},
        {"\x93NUMPY", "a NumPy array, where text is needed"},
        {"%PDF-", "a PDF document, not a table"},
    }};
    const std::string head = source.head(8);
    for (const auto &[mark, description] : formats)
        if (head.starts_with(mark))
            throw Failure(source.name() + ": this is " + description);
}

class Converter {
public:
    explicit Converter(const std::string &from, size_t room = 3 * block_size)
        : handle_(iconv_open("UTF-8", from.c_str())), output_(room) {
        if (reinterpret_cast<intptr_t>(handle_) == -1)
            throw UsageError("--encoding: " + quote(from) + " is not among those of iconv --list");
    }
    Converter(const Converter &) = delete;
    Converter &operator=(const Converter &) = delete;
    ~Converter() { iconv_close(handle_); }

    /// Converts as much as is whole and valid, and returns how many bytes that was.
    size_t convert(std::span<char> bytes) {
        char *from = bytes.data();
        char *to = output_.data();
        size_t left = bytes.size();
        size_t room = output_.size();
        iconv(handle_, &from, &left, &to, &room);
        text = {output_.data(), to};
        return bytes.size() - left;
    }

    /// The result of the latest call.
    std::string_view text;

private:
    iconv_t handle_;
    std::vector<char> output_;
};

bool is_plain_ascii(std::span<const char> bytes) {
    unsigned char seen = 0;
    for (const char byte : bytes)
        seen |= static_cast<unsigned char>(byte | (byte - 1));
    return seen < 0x80;
}

/// The offset of the first NUL, or of the first byte that is not UTF-8; else the size.
uint64_t extent_of_utf8(const Source &source) {
    Converter converter("UTF-8");
    std::vector<char> block(block_size);
    uint64_t offset = 0;
    for (size_t count = 1; count > 0; offset += count) {
        count = source.read(offset, block);
        if (!is_plain_ascii({block.data(), count}))
            count = converter.convert({block.data(), strnlen(block.data(), count)});
    }
    return offset;
}

std::string place_of(const Source &text, uint64_t offset) {
    std::vector<char> block(block_size);
    int64_t line = 1;
    for (uint64_t done = 0; done < offset; done += block_size) {
        const size_t count = text.read(done, {block.data(), std::min(block_size, offset - done)});
        line += std::count(block.data(), block.data() + count, '\n');
    }
    return text.name() + ", line " + std::to_string(line);
}

} // namespace

std::optional<std::string> to_utf8(std::string bytes, const std::string &encoding) {
    if (is_plain_ascii(bytes))
        return bytes;
    Converter converter(encoding, 4 * bytes.size());
    if (converter.convert(bytes) < bytes.size() || converter.text.find('\0') != std::string::npos)
        return std::nullopt;
    return std::string(converter.text);
}

Source Source::converted(const std::string &encoding) const {
    Converter converter(encoding);
    Source text;
    text.name_ = name_;
    std::vector<char> block(block_size);
    for (uint64_t offset = 0; offset < size_;) {
        const size_t used = converter.convert({block.data(), read(offset, block)});
        const size_t nul = converter.text.find('\0');
        text.append(converter.text.substr(0, nul));
        if (used == 0 || nul != std::string_view::npos)
            throw Failure(place_of(text, text.size_) + ": this is binary, or not " + encoding +
                          " text; if it is text, name its encoding, as --encoding UTF-16LE");
        offset += used;
    }
    return text;
}

Source Source::as_text(const std::string &encoding) && {
    if (is_text_)
        return std::move(*this);
    refuse_other_formats(*this);
    const std::string mark = head(4);
    if (!encoding.empty()) {
        *this = converted(encoding);
    } else if (mark == "\xFF\xFE\0\0"sv || mark == "\0\0\xFE\xFF"sv) {
        *this = converted("UTF-32");
    } else if (mark.starts_with("\xFF\xFE") || mark.starts_with("\xFE\xFF")) {
        *this = converted("UTF-16");
    } else if (const uint64_t extent = extent_of_utf8(*this); extent < size_) {
        const std::string place = place_of(*this, extent);
        *this = converted(mark.starts_with("\xEF\xBB\xBF") ? "UTF-8" : "Windows-1252");
        notice(place +
               ": not UTF-8, so the file is read as Windows-1252; --encoding names another");
    }
    while (head(3) == "\xEF\xBB\xBF") {
        start_ += 3;
        size_ -= 3;
    }
    is_text_ = true;
    return std::move(*this);
}

} // namespace markov::cli
