#include "cli/reading/rows.hpp"

#include "cli/messages.hpp"

#include <algorithm>

namespace markov::cli::reading {

void RowCursor::load(size_t row) {
    const RowIndex::Entry &entry =
        *(std::ranges::upper_bound(index_.entries, row, {}, &RowIndex::Entry::first_row) - 1);
    block_.load(text_, entry.offset, entry.size, entry.line, index_.dialect);
    std::erase_if(block_.records, [&](const Record &record) { return !index_.is_row(record); });
    first_row_ = entry.first_row;
    if (row - first_row_ >= block_.records.size())
        throw Failure(text_.name() + ": the file changed while it was being read");
}

} // namespace markov::cli::reading
