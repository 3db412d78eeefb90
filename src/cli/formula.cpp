#include "cli/formula.hpp"

#include <algorithm>

namespace markov::cli {
namespace {

bool take(std::string_view &text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

bool take_digits(std::string_view &text) {
    const size_t before = text.size();
    while (!text.empty() && text.front() >= '0' && text.front() <= '9')
        text.remove_prefix(1);
    return text.size() < before;
}

bool take_sign(std::string_view &text) {
    return take(text, "-") || take(text, "+");
}

/// A decimal mark, or what stands between thousands.
bool take_separator(std::string_view &text) {
    return std::ranges::any_of(std::initializer_list<std::string_view>{".", ",", "'", " ", "\u00A0",
                                                                       "\u2009", "\u202F",
                                                                       "\u2019"},
                               [&](std::string_view separator) { return take(text, separator); });
}

/// In any country's spelling, such as -1.234,5 or +2e-3 or -4 %.
bool is_signed_number(std::string_view text) {
    if (!take_sign(text))
        return false;
    bool has_digits = take_digits(text);
    while (!text.empty() && take_separator(text))
        has_digits = take_digits(text) || has_digits;
    if (take(text, "e") || take(text, "E")) {
        take_sign(text);
        has_digits = take_digits(text) && has_digits;
    }
    take(text, "%");
    return has_digits && text.find_first_not_of(' ') == std::string_view::npos;
}

} // namespace

bool needs_formula_guard(std::string_view cell) {
    while (take(cell, "'")) {
    }
    // Spreadsheets may trim a cell before they look at it.
    while (take(cell, " ")) {
    }
    return !cell.empty() && std::string_view("=+-@\t\r").find(cell[0]) != std::string_view::npos &&
           !is_signed_number(cell);
}

} // namespace markov::cli
