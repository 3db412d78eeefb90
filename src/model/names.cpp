#include "model/names.hpp"

#include "base/error.hpp"

#include <array>
#include <unordered_map>

namespace markov {
namespace {

bool is_utf8(std::string_view name) {
    for (std::size_t at = 0; at < name.size();) {
        const auto lead = static_cast<unsigned char>(name[at++]);
        if (lead < 0x80)
            continue;
        const int following = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
        unsigned code = lead & (0x3FU >> following);
        for (int count = 0; count < following; ++count, ++at) {
            if (at == name.size() || (name[at] & 0xC0) != 0x80)
                return false;
            code = code << 6 | (name[at] & 0x3FU);
        }
        constexpr std::array<unsigned, 4> least{0, 0x80, 0x800, 0x10000};
        if (lead < 0xC0 || lead > 0xF4 || code < least[following] || code > 0x10FFFF ||
            (code >= 0xD800 && code < 0xE000))
            return false;
    }
    return true;
}

} // namespace

void check_name_list(std::span<const std::string> names, Index expected, std::string_view what,
                     std::string_view owner) {
    if (!names.empty() && std::ssize(names) != expected)
        reject(what, "_names has ", names.size(), " entries, but the ", owner, " has ", expected,
               " ", what, "s");
    std::unordered_map<std::string_view, std::size_t> seen(names.size());
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (!is_utf8(names[index]))
            reject(what, "_names[", index, "] is not UTF-8");
        const auto [earlier, is_new] = seen.try_emplace(names[index], index);
        if (!is_new)
            reject(what, "_names[", index, "] is \"", names[index], "\", the same as entry ",
                   earlier->second);
    }
}

std::string mention_state(std::span<const std::string> names, Index state) {
    return text("state ", state, names.empty() ? "" : text(" (\"", names[state], "\")"));
}

} // namespace markov
