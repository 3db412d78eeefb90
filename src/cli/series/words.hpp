// Comparing the user's words with those that the tool knows.
#pragma once

#include "cli/text.hpp"

namespace markov::cli {

/// "Adj. Close", "adj_close" and "AdjClose" all give "adj close".
inline std::string plain_name(std::string_view name) {
    std::string words;
    char before = ' ';
    for (const char letter : name) {
        const bool is_upper = letter >= 'A' && letter <= 'Z';
        const bool separates = std::string_view(" _-.:/()[]*").find(letter) != std::string::npos;
        if (!words.empty() && !separates &&
            (before == ' ' || (is_upper && before >= 'a' && before <= 'z')))
            words += ' ';
        if (!separates)
            words += letter;
        before = separates ? ' ' : letter;
    }
    return lower_case(words);
}

/// Whether a plain name has one of these words.
inline bool has_word(const std::string &name, Words words) {
    const auto padded = [](std::string_view text) {
        return std::string(" ").append(text).append(" ");
    };
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
        return padded(name).find(padded(word)) != std::string::npos;
    });
}

} // namespace markov::cli
