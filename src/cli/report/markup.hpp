// The pieces of HTML and SVG from which the report is made.
#pragma once

#include "cli/text.hpp"

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace markov::cli::report {

/// Markup, in which any text of the user's has been through escaped().
using Html = std::string;

Html escaped(std::string_view text);

/// Escaped, and cut to at most `most` characters.
Html shortened(std::string_view text, size_t most);

/// For people to read: with thousands separated, and with a true minus sign.
std::string fixed(double value, int decimals);
std::string significant(double value, int digits = 4);
std::string whole(int64_t value);
std::string percent(double share);

/// "1 row", "2,000 rows".
std::string amount(int64_t count, const std::string &noun);

/// A position in a drawing, to a tenth of a pixel.
std::string coordinate(double value);

/// A step of an SVG path, such as "M3 4" or "h5".
std::string pen(char command, double x, double y);
std::string pen(char command, double distance);

struct Attribute {
    Attribute(const char *name, std::string_view text) : name(name), value(escaped(text)) {}
    Attribute(const char *name, double number) : name(name), value(coordinate(number)) {}

    const char *name;
    Html value;
};

Html tag(std::string_view name, std::initializer_list<Attribute> attributes,
         std::string_view content = "");
Html tag(std::string_view name, const Html &content);

/// An SVG path of these CSS classes; nothing if it has no steps.
Html path(const std::string &classes, const std::string &steps);
Html label(const std::string &classes, double x, double y, const Html &text);
Html drawing(double width, double height, std::string_view description, const Html &content);

/// The palette's size. State s has the colour of the CSS class colour(s).
constexpr int64_t colours = 8;
std::string colour(int64_t state);

/// A state's number beside its colour.
Html state_badge(int64_t state);

/// The first row, and the first cell of the others, are headings.
Html table(const std::string &id, const std::vector<std::vector<Html>> &rows);

/// A part of the page. Its `notes` say what was left out or deserves care.
struct Section {
    std::string id;
    std::string title;
    Html introduction;
    Html body = {};
    std::vector<Html> notes = {};
};

} // namespace markov::cli::report
