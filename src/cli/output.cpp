#include "cli/output.hpp"

#include "cli/messages.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

namespace markov::cli {
namespace {

size_t characters(const std::string &text) {
    return text.size() - std::ranges::count_if(text, is_utf8_continuation);
}

template <class... Format>
std::string to_text(double value, Format... format) {
    std::array<char, 400> digits; // The largest double has 309 before the point.
    return {digits.data(),
            std::to_chars(digits.data(), digits.data() + digits.size(), value, format...).ptr};
}

} // namespace

Json json_number(double value) {
    if (std::isfinite(value))
        return value;
    return std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
}

Json json_array(const double *values, std::span<const int64_t> shape) {
    if (shape.empty())
        return json_number(*values);
    const auto inner = shape.subspan(1);
    const int64_t stride = std::reduce(inner.begin(), inner.end(), int64_t{1}, std::multiplies());
    Json list = Json::array();
    for (int64_t index = 0; index < shape[0]; ++index)
        list.push_back(json_array(values + index * stride, inner));
    return list;
}

std::string json_line(const Json &object) {
    return object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string json_line(Json object, const markov_report &report) {
    object["backend"] = report.backend;
    object["device"] = report.device;
    object["precision"] = precision_name(report);
    return json_line(object);
}

const char *precision_name(const markov_report &report) {
    return report.precision == MARKOV_PRECISION_FLOAT32 ? "float32" : "float64";
}

std::string what_ran(const markov_report &report) {
    std::string text = std::string(report.backend) + " (" + report.device + ")";
    for (const char *detail : {report.instruction_set, precision_name(report)})
        if (*detail != '\0')
            text.append(", ").append(detail);
    return text;
}

std::string exact(double value) {
    return to_text(value);
}

std::string rounded(double value, std::chars_format format, int precision) {
    return to_text(value, format, precision);
}

std::vector<std::string> numbered(const std::string &prefix, int64_t count) {
    std::vector<std::string> labels(count);
    for (int64_t index = 0; index < count; ++index)
        labels[index] = prefix + std::to_string(index);
    return labels;
}

void CsvWriter::cell(std::string_view text) {
    if (in_row_)
        text_ += ',';
    in_row_ = true;
    if (text.find_first_of(",\"\r\n") == std::string_view::npos) {
        text_ += text;
        return;
    }
    text_ += '"';
    for (const char byte : text)
        text_.append(byte == '"' ? 2 : 1, byte);
    text_ += '"';
}

void CsvWriter::end_row() {
    text_ += '\n';
    in_row_ = false;
}

void CsvWriter::row(std::initializer_list<std::string_view> cells) {
    for (const std::string_view text : cells)
        cell(text);
    end_row();
}

std::string aligned(const TextRows &rows, std::string_view indent) {
    std::vector<size_t> widths;
    for (const auto &row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], characters(row[column]));
    }
    std::string text;
    for (const auto &row : rows) {
        text += indent;
        for (size_t column = 0; column < row.size(); ++column) {
            text += row[column];
            if (column + 1 < row.size())
                text.append(widths[column] - characters(row[column]) + 2, ' ');
        }
        text += '\n';
    }
    return text;
}

} // namespace markov::cli
