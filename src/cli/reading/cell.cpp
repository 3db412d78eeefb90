#include "cli/reading/cell.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace markov::cli::reading {
namespace {

const Words spaces{" ", "\u00A0", "\u202F", "\u2009", "\t", "\u3000", "\u200B", "\uFEFF", "\x1A"};
const Words minus_signs{"-", "\u2212", "\u2013"};
const Words currencies{"$", "\u20AC", "\u00A3", "\u00A5"};
const Words group_separators{" ", "\u00A0", "\u202F", "\u2009", "'", "\u2019"};

bool take_suffix(std::string_view &text, Words words) {
    for (const std::string_view word : words)
        if (text.ends_with(word)) {
            text.remove_suffix(word.size());
            return true;
        }
    return false;
}

/// Builds the plain spelling of a number. No real one is too long for it.
class PlainNumber {
public:
    static constexpr size_t longest = 120;

    void append(std::string_view text) { size_ += text.copy(&bytes_[size_], text.size()); }
    std::string_view text() const { return {bytes_.data(), size_}; }

private:
    std::array<char, longest + 8> bytes_;
    size_t size_ = 0;
};

/// Moves the digits before the decimal mark. Any groups must be of three, with one separator.
bool take_whole_part(std::string_view &text, char mark, PlainNumber &plain) {
    const std::string_view first = take_digits(text);
    plain.append(first);
    const std::string_view rest = text;
    if (text.empty() || text[0] == mark ||
        !(take_prefix(text, {mark == '.' ? "," : "."}) || take_prefix(text, group_separators)))
        return true;
    const std::string_view separator = rest.substr(0, rest.size() - text.size());
    if (first.empty() || first.size() > 3 || first[0] == '0')
        return false;
    do {
        const std::string_view group = take_digits(text);
        if (group.size() != 3)
            return false;
        plain.append(group);
    } while (take_prefix(text, {separator}));
    return true;
}

/// Whether a plain number is one to three digits, a point and three more.
bool may_be_thousands(std::string_view text) {
    if (text.size() < 5 || text[text.size() - 4] != '.')
        return false;
    take_prefix(text, {"-", "+"});
    return text.size() >= 5 && text.size() <= 7 && text[0] != '0' &&
           std::ranges::all_of(text.substr(text.size() - 3), is_digit);
}

} // namespace

std::string_view trim_spaces(std::string_view text) {
    const auto may_be_space = [](char byte) { return static_cast<signed char>(byte) <= ' '; };
    while (!text.empty() && may_be_space(text.front()) && take_prefix(text, spaces)) {
    }
    while (!text.empty() && may_be_space(text.back()) && take_suffix(text, spaces)) {
    }
    return text;
}

bool is_spreadsheet_error(std::string_view text) {
    const Words errors{"#N/A",    "#NA",   "#NV",   "#NAME?", "#DIV/0!",
                       "#VALUE!", "#REF!", "#NUM!", "#NULL!"};
    return std::ranges::count(errors, text) > 0;
}

bool is_missing(std::string_view text, const ReadOptions &options) {
    static constexpr std::array<std::string_view, 14> spellings{
        "-nan", "NA",   "N/A",  "n/a",  "NaN", "nan", "NAN",
        "null", "NULL", "Null", "#N/A", "#NA", "#NV", "<NA>"};
    if (text.empty() || (text.size() <= 4 && text.size() > 1 && !is_digit(text.back()) &&
                         std::ranges::count(spellings, text) > 0))
        return true;
    return std::ranges::any_of(options.missing, [&](const std::string &spelling) {
        const auto code = parse_number(spelling);
        return spelling == text ||
               (code && (code == parse_number(text) || code == parse_marked(text, ',')));
    });
}

std::optional<double> parse_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-"))
        text.remove_prefix(1);
    double value = 0;
    const char *const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc() || stop != end || !std::isfinite(value))
        return std::nullopt;
    return value;
}

std::optional<double> parse_marked(std::string_view text, char mark) {
    if (text.empty() || text.size() > PlainNumber::longest)
        return std::nullopt;
    PlainNumber plain;
    bool is_percent = false;
    if (!is_digit(text.back())) {
        is_percent = take_suffix(text, {"%"});
        if (is_percent || take_suffix(text, currencies))
            text = trim(text);
    }
    if (!text.empty() && !is_digit(text[0])) {
        bool is_negative = take_prefix(text, minus_signs);
        if (!is_negative)
            take_prefix(text, {"+"});
        if (take_prefix(text, currencies)) {
            text = trim(text);
            is_negative = is_negative || take_prefix(text, minus_signs);
        }
        plain.append(is_negative ? "-" : "");
    }
    if (text.empty() || (!is_digit(text[0]) && text[0] != mark) || text.back() == ',' ||
        !take_whole_part(text, mark, plain))
        return std::nullopt;
    if (text.starts_with(mark)) {
        text.remove_prefix(1);
        plain.append(".");
        plain.append(take_digits(text));
    }
    const bool has_exponent = take_prefix(text, {"e", "E"});
    if (has_exponent) {
        plain.append(take_prefix(text, minus_signs) ? "e-" : "e");
        plain.append(text);
    } else if (!text.empty()) {
        return std::nullopt;
    } else if (is_percent) {
        // Rounded once, so that 0.7% has the bits of 0.007.
        plain.append("e-2");
    }
    const auto value = parse_number(plain.text());
    return value && is_percent && has_exponent ? *value / 100 : value;
}

std::optional<Spelling> spelling_of(std::string_view text, const ReadOptions &options) {
    using Decimal = ReadOptions::Decimal;
    if (options.decimal != Decimal::comma)
        if (const auto value = parse_number(text)) {
            const bool has_point = std::ranges::find(text, '.') != text.end();
            return Spelling{*value, has_point ? '.' : '\0',
                            options.decimal == Decimal::automatic && may_be_thousands(text)};
        }
    const auto point = options.decimal == Decimal::comma ? std::nullopt : parse_marked(text, '.');
    const auto comma = options.decimal == Decimal::point ? std::nullopt : parse_marked(text, ',');
    if (point && comma) {
        if (*point == *comma)
            return Spelling{*point, '\0', false};
        return std::abs(*point) < std::abs(*comma) ? Spelling{*point, '.', true}
                                                   : Spelling{*comma, ',', true};
    }
    if (point)
        return Spelling{*point, '.', false};
    if (comma)
        return Spelling{*comma, ',', false};
    return std::nullopt;
}

} // namespace markov::cli::reading
