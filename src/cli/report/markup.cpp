#include "cli/report/markup.hpp"

#include "cli/messages.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace markov::cli::report {
namespace {

std::string digits_of(double value, std::chars_format format, int precision) {
    std::array<char, 400> buffer{};
    char *const begin = buffer.data();
    return {begin, std::to_chars(begin, begin + buffer.size(), value, format, precision).ptr};
}

std::string typeset(double value, std::chars_format format, int precision) {
    if (std::isnan(value))
        return "–";
    std::string text = std::isinf(value) ? "∞" : digits_of(std::abs(value), format, precision);
    for (size_t end = std::min(text.find_first_not_of("0123456789"), text.size()); end > 3;)
        text.insert(end -= 3, 1, ',');
    const bool is_zero = text.find_first_not_of("0.") == std::string::npos;
    return value < 0 && !is_zero ? "−" + text : text;
}

} // namespace

Html escaped(std::string_view text) {
    Html result;
    for (const char byte : printable(text, "\t\r\n")) {
        if (byte == '&')
            result += "&amp;";
        else if (byte == '<')
            result += "&lt;";
        else if (byte == '>')
            result += "&gt;";
        else if (byte == '"')
            result += "&quot;";
        else
            result += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
    }
    return result;
}

Html shortened(std::string_view text, size_t most) {
    if (characters(text) <= most)
        return escaped(text);
    size_t end = 0;
    for (size_t seen = 0; is_utf8_continuation(text[end]) || ++seen < most;)
        ++end;
    return escaped(text.substr(0, end)) + "…";
}

std::string fixed(double value, int decimals) {
    return std::abs(value) < 1e15 ? typeset(value, std::chars_format::fixed, decimals)
                                  : typeset(value, std::chars_format::general, 6);
}

std::string significant(double value, int digits) {
    if (std::abs(value) >= std::pow(10.0, digits) - 0.5 && std::abs(value) < 1e10)
        return fixed(value, 0);
    return typeset(value, std::chars_format::general, digits);
}

std::string whole(int64_t value) {
    return fixed(static_cast<double>(value), 0);
}

std::string percent(double share) {
    if (share > 0 && share < 0.0005)
        return "under 0.1%";
    return std::isnan(share) ? "–" : fixed(100 * share, 1) + "%";
}

std::string amount(int64_t count, const std::string &noun) {
    return whole(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string coordinate(double value) {
    return digits_of(std::round(10 * value) / 10, std::chars_format::general, 7);
}

std::string pen(char command, double x, double y) {
    return pen(command, x) + pen(' ', y);
}

std::string pen(char command, double distance) {
    return std::string(1, command).append(coordinate(distance));
}

Html tag(std::string_view name, std::initializer_list<Attribute> attributes,
         std::string_view content) {
    Html result = "<";
    result += name;
    for (const Attribute &attribute : attributes)
        result.append(" ").append(attribute.name).append("=\"").append(attribute.value) += '"';
    result.append(">").append(content).append("</").append(name) += '>';
    return result;
}

Html tag(std::string_view name, const Html &content) {
    return tag(name, {}, content);
}

Html path(const std::string &classes, const std::string &steps) {
    return steps.empty() ? "" : tag("path", {{"class", classes}, {"d", steps}});
}

Html label(const std::string &classes, double x, double y, const Html &text) {
    return tag("text", {{"class", classes}, {"x", x}, {"y", y}}, text);
}

Html drawing(double width, double height, std::string_view description, const Html &content) {
    return tag("svg",
               {{"viewBox", "0 0" + pen(' ', width, height)},
                {"role", "img"},
                {"aria-label", description}},
               content) +
           '\n';
}

std::string colour(int64_t state) {
    return {'c', static_cast<char>('0' + state % colours)};
}

Html state_badge(int64_t state) {
    return tag("i", {{"class", "swatch " + colour(state)}}) + "State " + std::to_string(state);
}

Html table(const std::string &id, const std::vector<std::vector<Html>> &rows) {
    Html content;
    for (size_t row = 0; row < rows.size(); ++row) {
        Html cells;
        for (size_t column = 0; column < rows[row].size(); ++column)
            cells += tag(row == 0 || column == 0 ? "th" : "td", rows[row][column]);
        content += tag("tr", cells) + '\n';
    }
    return tag("div", {{"class", "scroll"}}, tag("table", {{"id", id}}, content));
}

} // namespace markov::cli::report
