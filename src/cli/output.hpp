// The three forms of output: JSON, CSV and aligned text.
#pragma once

#include <markov/markov.h>

#include <nlohmann/json.hpp>

#include <charconv>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace markov::cli {

using Json = nlohmann::ordered_json;

/// A number, or "Infinity", "-Infinity" or "NaN", for which JSON has no numbers.
Json json_number(double value);

/// Nested lists of a packed array's values.
Json json_array(const double *values, std::span<const int64_t> shape);

/// The object on one line; given a report, with the keys added that say what ran.
std::string json_line(const Json &object);
std::string json_line(Json object, const markov_report &report);

const char *precision_name(const markov_report &report);

/// The back end, the device and the arithmetic, for people to read.
std::string what_ran(const markov_report &report);

/// The fewest digits that read back as the same value.
std::string exact(double value);

/// A value for people to read, in as many digits as the format and the precision give.
std::string rounded(double value, std::chars_format format, int precision);

/// The prefix followed by each of 0 to `count` - 1.
std::vector<std::string> numbered(const std::string &prefix, int64_t count);

class CsvWriter {
public:
    void cell(std::string_view text);
    void end_row();
    void row(std::initializer_list<std::string_view> cells);
    std::string finish() && { return std::move(text_); }

private:
    std::string text_;
    bool in_row_ = false;
};

using TextRows = std::vector<std::vector<std::string>>;

/// Lines with their cells in columns.
std::string aligned(const TextRows &rows, std::string_view indent = "");

} // namespace markov::cli
