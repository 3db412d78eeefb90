// Cuts text into records, and those into cells.
#pragma once

#include "cli/reading/source.hpp"

#include <string_view>

namespace markov::cli::reading {

/// Beside the characters that stand for themselves.
constexpr char runs_of_spaces = ' ';
constexpr char no_delimiter = '\n';

/// The character for a choice other than `automatic`.
char delimiter_of(ReadOptions::Delimiter choice);

/// The delimiter that a line such as Excel's "sep=;" declares.
std::optional<char> declared_delimiter(std::string_view line);

/// The bytes in the line end that `text` begins with. Converting twice leaves CR CR LF.
inline size_t line_end_size(std::string_view text) {
    if (!text.starts_with('\r'))
        return 1;
    return text.starts_with("\r\n") ? 2 : text.starts_with("\r\r\n") ? 3 : 1;
}

struct Dialect {
    char delimiter = ',';
    ReadOptions::Comments comments = ReadOptions::Comments::automatic;
};

using Cells = std::span<const std::string_view>;

/// A line, or several if a quoted cell holds line ends.
struct Record {
    enum class Kind : uint8_t { cells, blank, comment, open_quote, text_after_quote };

    size_t line = 0;
    uint32_t first_cell = 0;
    uint32_t count = 0;
    Kind kind = Kind::cells;

    bool is_faulty() const { return kind >= Kind::open_quote; }
};

/// The records of a stretch of text. Cells are views of its own copy of the text. A record
/// that is too long or has too many cells is refused.
class Block {
public:
    Block() = default;
    Block(Block &&) = default;
    Block &operator=(Block &&) = default;
    ~Block() = default;

    /// Takes the whole records in about `size` bytes from `offset`: at least one, if any is left.
    void load(const Source &source, uint64_t offset, size_t size, size_t line, Dialect dialect);
    void assign(const std::string &name, std::string_view text, size_t line, Dialect dialect);

    Cells cells(const Record &record) const {
        return {cells_.data() + record.first_cell, record.count};
    }

    std::vector<Record> records;
    /// The bytes taken, and the line that follows them.
    size_t bytes = 0;
    size_t next_line = 0;
    bool has_quotes = false;

private:
    void split(const std::string &name, size_t size, size_t line, Dialect dialect, bool is_last);

    std::vector<char> text_;
    std::vector<std::string_view> cells_;
};

/// The number of cells up to the last that holds anything.
size_t filled(Cells cells);

/// Whether a record has so many columns, apart from empty cells after them.
inline bool fits(Cells cells, size_t columns) {
    return cells.size() == columns || (cells.size() > columns && filled(cells) <= columns);
}

} // namespace markov::cli::reading
