// How numbers and missing values are spelled.
#pragma once

#include "cli/reading/options.hpp"
#include "cli/text.hpp"

#include <string_view>

namespace markov::cli::reading {

std::string_view trim_spaces(std::string_view text);

/// Without the spaces around it, no-break and zero-width ones included.
inline std::string_view trim(std::string_view text) {
    const auto is_visible = [](char byte) { return static_cast<signed char>(byte) > ' '; };
    return text.empty() || (is_visible(text.front()) && is_visible(text.back()))
               ? text
               : trim_spaces(text);
}

/// Such as #N/A and #DIV/0!.
bool is_spreadsheet_error(std::string_view text);

/// For trimmed text.
bool is_missing(std::string_view text, const ReadOptions &options);

/// The value of a finite number such as -1234.5 or 1e-3, if that is all the text holds.
std::optional<double> parse_number(std::string_view text);

/// The value of text that is nothing but 1 to 15 digits, which a double holds exactly.
inline std::optional<double> parse_count(std::string_view text) {
    if (text.empty() || text.size() > 15)
        return std::nullopt;
    int64_t count = 0;
    for (const char byte : text) {
        if (!is_digit(byte))
            return std::nullopt;
        count = 10 * count + (byte - '0');
    }
    return static_cast<double>(count);
}

/// The value of trimmed text whose decimal mark is `mark`. It may have separators between
/// thousands, a Unicode minus, and a currency or percent sign.
std::optional<double> parse_marked(std::string_view text, char mark);

/// A number, and what its spelling says of the decimal mark.
struct Spelling {
    /// If it is ambiguous, that with the mark as a decimal one.
    double value = 0;
    /// '.' or ','; 0 if either gives this value.
    char mark = 0;
    /// As 1.234 and 1,234 are.
    bool is_ambiguous = false;
};

/// Nothing unless trimmed text is a number with a mark that the options allow.
std::optional<Spelling> spelling_of(std::string_view text, const ReadOptions &options);

} // namespace markov::cli::reading
