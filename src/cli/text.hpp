// Small steps in taking text apart.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

namespace markov::cli {

using Words = std::initializer_list<std::string_view>;

inline bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

inline bool is_utf8_continuation(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

/// The characters of UTF-8 text.
inline size_t characters(std::string_view text) {
    return text.size() - std::ranges::count_if(text, is_utf8_continuation);
}

/// Only ASCII letters change.
inline std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char &letter : lower)
        if (letter >= 'A' && letter <= 'Z')
            letter = static_cast<char>(letter - 'A' + 'a');
    return lower;
}

inline bool is_among(std::string_view word, Words words) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

/// Removes the first of the words that the text begins with, if there is one.
inline bool take_prefix(std::string_view &text, Words words) {
    for (const std::string_view word : words)
        if (text.starts_with(word)) {
            text.remove_prefix(word.size());
            return true;
        }
    return false;
}

/// Removes the digits that the text begins with, and returns them.
inline std::string_view take_digits(std::string_view &text) {
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
    text.remove_prefix(digits.size());
    return digits;
}

} // namespace markov::cli
