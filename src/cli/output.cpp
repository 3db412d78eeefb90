#include "cli/output.hpp"

#include "cli/formula.hpp"
#include "cli/messages.hpp"
#include "cli/output_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

namespace markov::cli {
namespace {

/// A number as std::to_chars spells it.
class Digits {
public:
    template <class... Number>
    explicit Digits(Number... number) {
        char *const begin = text_.data();
        size_ = std::to_chars(begin, begin + text_.size(), number...).ptr - begin;
    }

    std::string_view text() const { return {text_.data(), size_}; }

private:
    std::array<char, 400> text_; // The largest double has 309 before the point.
    size_t size_;
};

std::string dumped(const Json &value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

int64_t entries_of(std::span<const int64_t> shape) {
    return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

template <class Number>
void write_nested(Output &output, const Number *values, std::span<const int64_t> shape,
                  bool is_outermost) {
    if (shape.empty())
        return std::isfinite(*values) ? output.write(Digits(*values).text())
                                      : output.write(dumped(json_number(*values)));
    const int64_t stride = entries_of(shape.subspan(1));
    output.write("[");
    for (int64_t index = 0; index < shape[0]; ++index) {
        if (is_outermost)
            output.advance(index, shape[0]);
        if (index > 0)
            output.write(",");
        write_nested(output, values + index * stride, shape.subspan(1), false);
    }
    output.write("]");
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
    const int64_t stride = entries_of(inner);
    Json list = Json::array();
    for (int64_t index = 0; index < shape[0]; ++index)
        list.push_back(json_array(values + index * stride, inner));
    return list;
}

std::string json_line(const Json &object) {
    return dumped(object) + '\n';
}

std::string json_line(Json object, const markov_report &report) {
    object["backend"] = report.backend;
    object["device"] = report.device;
    object["precision"] = precision_name(report);
    if (report.device_failed != 0)
        object["device_failed"] = true;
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
    return report.device_failed != 0 ? text + ", after the GPU failed" : text;
}

std::string exact(double value) {
    return std::string(Digits(value).text());
}

std::string rounded(double value, std::chars_format format, int precision) {
    return std::string(Digits(value, format, precision).text());
}

std::vector<std::string> numbered(const std::string &prefix, int64_t count) {
    std::vector<std::string> labels(count);
    for (int64_t index = 0; index < count; ++index)
        labels[index] = prefix + std::to_string(index);
    return labels;
}

JsonWriter::JsonWriter(Output &output, const Json &head) : output_(output) {
    std::string text = dumped(head);
    text.pop_back();
    output_.write(text);
}

void JsonWriter::list(const std::string &key, int64_t count,
                      const std::function<Json(int64_t)> &entry) {
    output_.write(',' + dumped(key) + ":[");
    for (int64_t index = 0; index < count; ++index) {
        output_.advance(index, count);
        if (index > 0)
            output_.write(",");
        output_.write(dumped(entry(index)));
    }
    output_.write("]");
}

void JsonWriter::array(const std::string &key, const double *values,
                       std::span<const int64_t> shape) {
    output_.write(',' + dumped(key) + ':');
    write_nested(output_, values, shape, true);
}

void JsonWriter::array(const std::string &key, const int32_t *values,
                       std::span<const int64_t> shape) {
    output_.write(',' + dumped(key) + ':');
    write_nested(output_, values, shape, true);
}

void JsonWriter::finish(const markov_report &report) {
    std::string keys = json_line(Json::object(), report);
    keys.front() = ',';
    output_.write(keys);
    output_.finish();
}

void JsonWriter::finish() {
    output_.write("}\n");
    output_.finish();
}

void CsvWriter::begin_cell() {
    if (in_row_)
        text_ += ',';
    in_row_ = true;
}

void CsvWriter::cell(std::string_view text) {
    begin_cell();
    // Other delimiters are quoted too, lest a reader split the cell and find a formula in it.
    const bool is_quoted = text.starts_with('#') || std::ranges::any_of(text, [](char byte) {
                               return byte == ',' || byte == '"' || byte == '\r' || byte == '\n' ||
                                      byte == ';' || byte == '\t';
                           });
    if (is_quoted)
        text_ += '"';
    if (needs_formula_guard(text))
        text_ += '\'';
    if (!is_quoted) {
        text_ += text;
        return;
    }
    for (const char byte : text)
        text_.append(byte == '"' ? 2 : 1, byte);
    text_ += '"';
}

void CsvWriter::number(double value) {
    if (std::isinf(value))
        return cell(exact(value));
    begin_cell();
    if (!std::isnan(value))
        text_ += Digits(value).text();
}

void CsvWriter::numbers(std::span<const double> values) {
    for (const double value : values)
        number(value);
}

void CsvWriter::integer(int64_t value) {
    begin_cell();
    text_ += Digits(value).text();
}

void CsvWriter::end_row() {
    text_ += '\n';
    in_row_ = false;
    if (output_ == nullptr)
        return;
    output_->write(text_);
    text_.clear();
}

void CsvWriter::row(std::initializer_list<std::string_view> texts) {
    cells(texts);
    end_row();
}

std::string aligned(const TextRows &rows, std::string_view indent) {
    std::vector<size_t> widths;
    for (const auto &row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], characters(printable(row[column])));
    }
    std::string text;
    for (const auto &row : rows) {
        text += indent;
        for (size_t column = 0; column < row.size(); ++column) {
            const std::string cell = printable(row[column]);
            text += cell;
            if (column + 1 < row.size())
                text.append(widths[column] - characters(cell) + 2, ' ');
        }
        text += '\n';
    }
    return text;
}

} // namespace markov::cli
