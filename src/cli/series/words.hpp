// Comparing the user's words with those that the tool knows.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

namespace markov::cli {

inline std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char &letter : lower)
        if (letter >= 'A' && letter <= 'Z')
            letter = static_cast<char>(letter - 'A' + 'a');
    return lower;
}

inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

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
inline bool has_word(const std::string &name, std::initializer_list<std::string_view> words) {
    const auto padded = [](std::string_view text) {
        return std::string(" ").append(text).append(" ");
    };
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
        return padded(name).find(padded(word)) != std::string::npos;
    });
}

} // namespace markov::cli
