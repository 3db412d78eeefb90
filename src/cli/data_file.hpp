// The rows of a data file, whatever its format.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace markov::cli {

/// Rows count from 0, and are quick to visit in ascending order. FASTA has a row for each letter,
/// with the columns `record`, `position` (from 1) and the letter.
class DataFile {
public:
    virtual ~DataFile() = default;

    virtual const std::string &path() const = 0;
    virtual const std::vector<std::string> &names() const = 0;
    virtual size_t rows() const = 0;
    virtual bool is_fasta() const { return false; }

    /// A row's cells as they were written. The views last until another row is asked for.
    virtual std::span<const std::string_view> cells(size_t row) const = 0;

    /// Where a row or a cell is, to begin a message.
    virtual std::string place(size_t row) const = 0;
    virtual std::string place(size_t row, size_t column) const = 0;
    virtual std::string header_place(size_t /*column*/) const { return path(); }
};

} // namespace markov::cli
