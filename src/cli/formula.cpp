#include "cli/formula.hpp"

#include "cli/text.hpp"

namespace markov::cli {
namespace {

bool take_sign(std::string_view &text) {
    return take_prefix(text, {"-", "+"});
}

/// A decimal mark, or what stands between thousands.
bool take_separator(std::string_view &text) {
    return take_prefix(text, {".", ",", "'", " ", "\u00A0", "\u2009", "\u202F", "\u2019"});
}

/// In any country's spelling, such as -1.234,5 or +2e-3 or -4 %.
bool is_signed_number(std::string_view text) {
    if (!take_sign(text))
        return false;
    bool has_digits = !take_digits(text).empty();
    while (!text.empty() && take_separator(text))
        has_digits = !take_digits(text).empty() || has_digits;
    if (take_prefix(text, {"e", "E"})) {
        take_sign(text);
        has_digits = !take_digits(text).empty() && has_digits;
    }
    take_prefix(text, {"%"});
    return has_digits && text.find_first_not_of(' ') == std::string_view::npos;
}

} // namespace

bool needs_formula_guard(std::string_view cell) {
    while (take_prefix(cell, {"'"})) {
    }
    // Spreadsheets may trim a cell before they look at it.
    while (take_prefix(cell, {" "})) {
    }
    return !cell.empty() && std::string_view("=+-@\t\r").find(cell[0]) != std::string_view::npos &&
           !is_signed_number(cell);
}

} // namespace markov::cli
