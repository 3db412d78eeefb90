#include "base/file.hpp"

#include "base/error.hpp"
#include "posix/destination.hpp"

#include <cstring>

namespace markov {

std::string read_text_file(const std::string &path) try {
    const posix::Descriptor file(posix::checked(posix::open_file(path, O_RDONLY)));
    std::string content;
    std::string block(std::size_t{1} << 16, '\0');
    for (;;) {
        const auto bytes = posix::checked(posix::uninterrupted(
            [&] { return ::read(file.number(), block.data(), block.size()); }));
        content.append(block, 0, bytes);
        if (bytes == 0 || content.find('\0', content.size() - bytes) != std::string::npos)
            return content;
        // 0xEF begins a byte-order mark.
        if (content.size() >= block.size() && !std::strchr("{[ \t\r\n\xEF", content[0]))
            return content;
    }
} catch (const std::system_error &error) {
    fail(MARKOV_ERROR_IO, "cannot read \"", path, "\": ", error.code().message());
}

void write_file_atomically(const std::string &path, std::string_view content) try {
    posix::Destination destination(path);
    posix::write_all(destination.descriptor(), content);
    destination.commit();
} catch (const std::system_error &error) {
    fail(MARKOV_ERROR_IO, "cannot write \"", path, "\": ", error.code().message());
}

} // namespace markov
