#include "cli/matrix.hpp"

#include "cli/messages.hpp"
#include "cli/output.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace markov::cli {
namespace {

/// What a table printed to two places may miss by. The excess admits 0.33 three times over.
constexpr double largest_miss = 0.01 + 1e-12;

bool is_headerless(const Table &table) {
    return table.rows() + 1 == table.columns() &&
           std::ranges::all_of(table.names(),
                               [](auto &name) { return parse_number(name).has_value(); });
}

/// Whether the first column repeats the rest of the header, as in a data frame's file.
bool has_row_labels(const Table &table) {
    if (table.rows() + 1 != table.columns())
        return false;
    for (size_t row = 0; row < table.rows(); ++row)
        if (table.text(row, 0) != table.names()[row + 1])
            return false;
    return true;
}

std::vector<std::string> header_names(const Table &table, size_t first_column) {
    const size_t states = table.columns() - first_column;
    if (table.rows() != states)
        throw Failure(table.place(std::min(table.rows() - 1, states)) + ": the matrix has " +
                      counted(states, "column") + " but " + counted(table.rows(), "row") +
                      "; the first line names the states, and a row follows for each, in the same "
                      "order" +
                      (states <= 3 ? " (--edges reads rows of from,to[,weight])" : ""));
    std::unordered_set<std::string_view> seen;
    for (size_t column = first_column; column < table.columns(); ++column) {
        const std::string &name = table.names()[column];
        if (name.empty() || !seen.insert(name).second)
            throw Failure(table.header_place(column) + ": each state needs a name of its own");
    }
    return {table.names().end() - static_cast<std::ptrdiff_t>(states), table.names().end()};
}

/// `place(column)` names a cell of the row.
template <class Place>
void check_row(std::span<const double> row, bool any_sum, const std::string &row_place,
               const Place &place) {
    double sum = 0;
    for (size_t column = 0; column < row.size(); ++column) {
        if (std::isnan(row[column]))
            throw Failure(place(column) +
                          ": the probability is missing; write 0 if there is no transition");
        if (row[column] < 0)
            throw Failure(place(column) + ": the probability " + exact(row[column]) +
                          " is negative");
        sum += row[column];
    }
    if (!any_sum && sum != 0 && std::abs(sum - 1) > largest_miss)
        throw Failure(row_place + ": the row sums to " +
                      rounded(sum, std::chars_format::general, 12) +
                      ", not 1 (--normalise divides each row by its sum)");
}

} // namespace

Matrix read_matrix(const Table &table, bool any_sum) {
    Matrix matrix;
    const bool headerless = is_headerless(table);
    const size_t first_column = !headerless && has_row_labels(table) ? 1 : 0;
    const size_t states = table.columns() - first_column;
    matrix.names =
        headerless ? numbered("", static_cast<int64_t>(states)) : header_names(table, first_column);
    matrix.entries.reserve(states * states);
    const auto latest_row = [&] { return std::span(matrix.entries).last(states); };
    if (headerless) {
        notice(table.path() + ": the first line is read as a row, so the states count from 0");
        for (const std::string &cell : table.names())
            matrix.entries.push_back(parse_number(cell).value_or(0));
        check_row(latest_row(), any_sum, table.path() + ", line 1",
                  [&](size_t column) { return table.header_place(column); });
    }
    for (size_t row = 0; row < table.rows(); ++row) {
        for (size_t column = first_column; column < table.columns(); ++column)
            matrix.entries.push_back(table.number(row, column));
        check_row(latest_row(), any_sum, table.place(row),
                  [&](size_t column) { return table.place(row, first_column + column); });
    }
    return matrix;
}

} // namespace markov::cli
