#include "cli/messages.hpp"

#include "cli/progress.hpp"

#include <algorithm>
#include <bit>

namespace markov::cli {
namespace {

std::vector<std::string> *held_notices = nullptr;

/// The bytes of the first character; 0 if they are not UTF-8.
size_t character_length(std::string_view text) {
    const auto first = static_cast<unsigned char>(text[0]);
    if (first < 0x80)
        return 1;
    const size_t length = std::countl_one(first);
    if (first < 0xC2 || first > 0xF4 || text.size() < length ||
        !std::ranges::all_of(text.substr(1, length - 1), is_utf8_continuation))
        return 0;
    const auto second = static_cast<unsigned char>(text[1]);
    const bool is_overlong = (first == 0xE0 && second < 0xA0) || (first == 0xF0 && second < 0x90);
    const bool is_no_scalar = (first == 0xED && second > 0x9F) || (first == 0xF4 && second > 0x8F);
    return is_overlong || is_no_scalar ? 0 : length;
}

} // namespace

std::string printable(std::string_view text, std::string_view kept) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string result;
    while (!text.empty()) {
        const size_t length = character_length(text);
        const std::string_view character = text.substr(0, std::max<size_t>(length, 1));
        const auto last = static_cast<unsigned char>(character.back());
        const bool is_control =
            length == 1 ? last < ' ' || last == 0x7F : character[0] == '\xC2' && last < 0xA0;
        if (length == 0)
            result += "\uFFFD";
        else if (is_control && kept.find(character) == std::string_view::npos)
            result += {'\\', 'u', '0', '0', digits[last / 16], digits[last % 16]};
        else
            result += character;
        text.remove_prefix(character.size());
    }
    return result;
}

void say(const std::string &message) {
    clear_progress();
    std::cerr << "markov: " + printable(message, "\n") + '\n';
}

void notice(const std::string &message) {
    if (held_notices)
        held_notices->push_back(message);
    else
        say("notice: " + message);
}

void hold_notices(std::vector<std::string> *list) {
    held_notices = list;
}

} // namespace markov::cli
