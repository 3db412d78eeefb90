// What each column of a file seems to hold, judged from a sample of its rows.
#pragma once

#include "cli/series/columns.hpp"

namespace markov::cli {

struct ColumnSurvey {
    enum class Kind { numbers, text, dates, index, identifiers, constant, empty };
    enum class Order { unknown, ascending, descending };

    Kind kind = Kind::empty;
    /// Whether the column's name, and not only its values, says that it is no observation.
    bool is_named_so = false;
    /// Whether its cells are not all the same, and whether they repeat as symbols do.
    bool varies = false;
    bool repeats = false;
    /// Whether it has several labels, each with its rows together, as a sequence column does.
    bool has_runs = false;
    /// Of dates, within sequences. It is known only if every way to read them agrees.
    Order order = Order::unknown;
    /// The first cell that is not missing.
    std::string example;
};

/// One for each column. Only `constant` and `empty` are checked against every row, and those only
/// if `is_thorough`.
std::vector<ColumnSurvey> survey_columns(const Columns &file, std::optional<size_t> sequence,
                                         bool is_thorough);

} // namespace markov::cli
