// The rows of a file, of which only one block is in memory at a time.
#pragma once

#include "cli/reading/records.hpp"

namespace markov::cli::reading {

/// Where each block of rows is in the file.
struct RowIndex {
    struct Entry {
        uint64_t offset = 0;
        size_t size = 0;
        size_t line = 0;
        size_t first_row = 0;
    };

    /// Whether a record counts among the rows.
    bool is_row(const Record &record) const {
        return record.kind != Record::Kind::comment &&
               (keeps_blanks || record.kind != Record::Kind::blank);
    }

    Dialect dialect;
    bool keeps_blanks = false;
    std::vector<Entry> entries;
};

/// Reads rows in any order, and quickly in ascending order.
class RowCursor {
public:
    RowCursor(const Source &text, const RowIndex &index) : text_(text), index_(index) {}

    /// It and its cells last until a row of another block is asked for.
    const Record &record(size_t row) {
        if (row - first_row_ >= block_.records.size())
            load(row);
        return block_.records[row - first_row_];
    }

    Cells cells(size_t row) { return block_.cells(record(row)); }

private:
    void load(size_t row);

    const Source &text_;
    const RowIndex &index_;
    Block block_;
    size_t first_row_ = 0;
};

} // namespace markov::cli::reading
