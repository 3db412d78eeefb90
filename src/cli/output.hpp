// The three forms of output: JSON, CSV and aligned text.
#pragma once

#include <markov/markov.h>

#include <nlohmann/json.hpp>

#include <charconv>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace markov::cli {

class Output;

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

/// One object on one line, whose long lists go straight to the output and are never held as JSON.
class JsonWriter {
public:
    /// Begins with the keys of `head`, which must have one.
    JsonWriter(Output &output, const Json &head);

    void list(const std::string &key, int64_t count, const std::function<Json(int64_t)> &entry);
    /// As json_array() gives them.
    void array(const std::string &key, const double *values, std::span<const int64_t> shape);
    void array(const std::string &key, const int32_t *values, std::span<const int64_t> shape);
    /// Ends with the keys that say what ran, and finishes the output.
    void finish(const markov_report &report);
    void finish();

private:
    Output &output_;
};

class CsvWriter {
public:
    /// Gathers the text, for finish() to give.
    CsvWriter() = default;
    /// Passes each row on as it ends.
    explicit CsvWriter(Output &output) : output_(&output) {}

    /// Text that a spreadsheet would run as a formula is guarded.
    void cell(std::string_view text);
    template <class Texts>
    void cells(const Texts &texts) {
        for (const auto &text : texts)
            cell(text);
    }
    /// As exact() spells it; NaN is an empty cell.
    void number(double value);
    void numbers(std::span<const double> values);
    void integer(int64_t value);
    void end_row();
    void row(std::initializer_list<std::string_view> texts);
    std::string finish() && { return std::move(text_); }

private:
    void begin_cell();

    Output *output_ = nullptr;
    std::string text_;
    bool in_row_ = false;
};

using TextRows = std::vector<std::vector<std::string>>;

/// Lines with their cells in columns, made printable().
std::string aligned(const TextRows &rows, std::string_view indent = "");

} // namespace markov::cli
