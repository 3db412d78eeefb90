#include "cli/series/columns.hpp"

#include "cli/messages.hpp"
#include "cli/npy.hpp"
#include "cli/table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace markov::cli {
namespace {

class TableColumns final : public Columns {
public:
    TableColumns(Source source, const ReadOptions &options) : table_(std::move(source), options) {}

    const std::string &path() const override { return table_.path(); }
    const std::vector<std::string> &names() const override { return table_.names(); }
    size_t rows() const override { return table_.rows(); }
    std::span<const std::string_view> cells(size_t row) const override { return table_.cells(row); }
    std::string place(size_t row) const override { return table_.place(row); }
    std::string place(size_t row, size_t column) const override {
        return table_.place(row, column);
    }
    std::string header_place(size_t column) const override { return table_.header_place(column); }
    bool has_header() const override { return table_.has_header(); }
    size_t column(const std::string &name) const override { return table_.column(name); }
    std::optional<size_t> find_column(const std::string &name) const override {
        return table_.find_column(name);
    }
    std::optional<std::string_view> text(size_t row, size_t column) const override {
        return table_.text(row, column);
    }
    std::optional<double> try_number(size_t row, size_t column) const override {
        return table_.try_number(row, column);
    }
    std::vector<double> numbers(std::span<const size_t> columns) const override {
        return table_.numbers(columns);
    }

private:
    Table table_;
};

class ArrayColumns final : public Columns {
public:
    ArrayColumns(const Source &source, const ReadOptions &options)
        : path_(source.name()), array_(read_npy(source, options)), digits_(array_.columns),
          cells_(array_.columns) {
        for (size_t column = 0; column < array_.columns; ++column)
            names_.push_back("column_" + std::to_string(column + 1));
    }

    const std::string &path() const override { return path_; }
    const std::vector<std::string> &names() const override { return names_; }
    size_t rows() const override { return array_.rows; }
    bool has_header() const override { return false; }

    std::span<const std::string_view> cells(size_t row) const override {
        for (size_t column = 0; column < array_.columns; ++column)
            cells_[column] = text(row, column).value_or("");
        return cells_;
    }

    std::string place(size_t row) const override {
        return path_ + ", row " + std::to_string(row + 1);
    }

    std::string place(size_t row, size_t column) const override {
        return place(row) + ", column " + std::to_string(column + 1);
    }

    size_t column(const std::string &name) const override {
        if (const auto found = find_column(name))
            return *found;
        throw Failure(path_ + ": no column is named " + quote(name) + "; the array has " +
                      quote_list(names_));
    }

    std::optional<size_t> find_column(const std::string &name) const override {
        const size_t column = std::ranges::find(names_, name) - names_.begin();
        return column < names_.size() ? std::optional(column) : std::nullopt;
    }

    std::optional<std::string_view> text(size_t row, size_t column) const override {
        const double value = at(row, column);
        if (std::isnan(value))
            return std::nullopt;
        char *const begin = digits_[column].data();
        char *const end = begin + digits_[column].size();
        const bool is_whole = std::abs(value) < 1e15 && value == std::rint(value);
        return std::string_view(
            begin, is_whole ? std::to_chars(begin, end, static_cast<int64_t>(value)).ptr
                            : std::to_chars(begin, end, value).ptr);
    }

    std::optional<double> try_number(size_t row, size_t column) const override {
        const double value = at(row, column);
        return std::isfinite(value) ? std::optional(value) : std::nullopt;
    }

    std::vector<double> numbers(std::span<const size_t> columns) const override {
        std::vector<double> values;
        values.reserve(rows() * columns.size());
        for (size_t row = 0; row < rows(); ++row)
            for (const size_t column : columns)
                if (std::isinf(values.emplace_back(at(row, column))))
                    throw Failure(place(row, column) +
                                  ": the value is infinite; a missing one is NaN");
        return values;
    }

private:
    double at(size_t row, size_t column) const {
        return array_.values[row * array_.columns + column];
    }

    std::string path_;
    NpyArray array_;
    std::vector<std::string> names_;
    mutable std::vector<std::array<char, 32>> digits_;
    mutable std::vector<std::string_view> cells_;
};

class ReversedFile final : public DataFile {
public:
    explicit ReversedFile(std::unique_ptr<DataFile> file) : file_(std::move(file)) {}

    const std::string &path() const override { return file_->path(); }
    const std::vector<std::string> &names() const override { return file_->names(); }
    size_t rows() const override { return file_->rows(); }
    std::string place(size_t row) const override { return file_->place(rows() - 1 - row); }
    std::string place(size_t row, size_t column) const override {
        return file_->place(rows() - 1 - row, column);
    }
    std::string header_place(size_t column) const override { return file_->header_place(column); }

    /// A file is quick only forwards, so its rows are copied a block at a time.
    std::span<const std::string_view> cells(size_t row) const override {
        const size_t in_file = rows() - 1 - row;
        const size_t first = in_file - in_file % block_rows;
        if (first_ != first) {
            block_.clear();
            for (size_t next = first; next < std::min(first + block_rows, rows()); ++next)
                for (const std::string_view cell : file_->cells(next))
                    block_.emplace_back(cell);
            views_.assign(block_.begin(), block_.end());
            first_ = first;
        }
        return std::span(views_).subspan((in_file - first) * names().size(), names().size());
    }

private:
    static constexpr size_t block_rows = 1024;

    std::unique_ptr<DataFile> file_;
    mutable std::optional<size_t> first_;
    mutable std::vector<std::string> block_;
    mutable std::vector<std::string_view> views_;
};

} // namespace

std::unique_ptr<Columns> open_columns(Source source, const ReadOptions &options) {
    if (is_npy(source.head(8)))
        return std::make_unique<ArrayColumns>(source, options);
    return std::make_unique<TableColumns>(std::move(source), options);
}

std::unique_ptr<DataFile> reversed(std::unique_ptr<DataFile> file) {
    return std::make_unique<ReversedFile>(std::move(file));
}

} // namespace markov::cli
