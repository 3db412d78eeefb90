// What the user may say about the form of a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace markov::cli {

/// What a table is expected to hold, which settles some doubts about its form.
enum class Content { series, matrix, edges };

/// Whatever is left open is worked out from the file.
struct ReadOptions {
    enum class Delimiter { automatic, comma, semicolon, tab, bar, space, none };
    enum class Decimal { automatic, point, comma };
    enum class Header { automatic, yes, no };
    enum class BlankLines { automatic, missing, skip };
    enum class Comments { automatic, skip, none };

    Delimiter delimiter = Delimiter::automatic;
    Decimal decimal = Decimal::automatic;
    Header header = Header::automatic;
    BlankLines blank_lines = BlankLines::automatic;
    Comments comments = Comments::automatic;
    /// A name that iconv knows.
    std::string encoding;
    /// The lines before the table, and the rows after it.
    std::optional<size_t> skip_lines;
    std::optional<size_t> skip_footer;
    /// More spellings of a missing value.
    std::vector<std::string> missing;
    /// Whether a chain's file has the states that are left in its columns.
    bool transpose = false;
};

} // namespace markov::cli
