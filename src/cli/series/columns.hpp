// A data file with columns to choose from: a table or a NumPy array.
#pragma once

#include "cli/data_file.hpp"
#include "cli/reading/source.hpp"

#include <memory>
#include <optional>

namespace markov::cli {

/// The members mean what Table's do.
class Columns : public DataFile {
public:
    virtual bool has_header() const = 0;
    virtual size_t column(const std::string &name) const = 0;
    virtual std::optional<size_t> find_column(const std::string &name) const = 0;
    virtual std::optional<std::string_view> text(size_t row, size_t column) const = 0;
    virtual std::optional<double> try_number(size_t row, size_t column) const = 0;
    virtual std::vector<double> numbers(std::span<const size_t> columns) const = 0;
};

/// Tells an array from a table by its first bytes.
std::unique_ptr<Columns> open_columns(Source source, const ReadOptions &options);

/// The same rows, with the last one first.
std::unique_ptr<DataFile> reversed(std::unique_ptr<DataFile> file);

} // namespace markov::cli
