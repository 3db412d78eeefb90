#include "cli/matrix.hpp"

#include "cli/messages.hpp"

#include <cmath>
#include <unordered_set>

namespace markov::cli {

std::vector<double> read_matrix(const Table &table) {
    const size_t states = table.columns();
    if (table.rows() != states)
        throw Failure(table.place(std::min(table.rows() - 1, states)) + ": the matrix has " +
                      counted(states, "column") + " but " + counted(table.rows(), "row") +
                      "; the first line names the states, and a row of numbers, without a label, "
                      "follows for each");
    std::unordered_set<std::string_view> seen;
    for (size_t column = 0; column < states; ++column) {
        const std::string &name = table.names()[column];
        if (name.empty() || !seen.insert(name).second)
            throw Failure(table.header_place(column) + ": each state needs a name of its own");
    }

    std::vector<double> entries;
    entries.reserve(states * states);
    for (size_t row = 0; row < states; ++row)
        for (size_t column = 0; column < states; ++column) {
            entries.push_back(table.number(row, column));
            if (std::isnan(entries.back()))
                throw Failure(table.place(row, column) +
                              ": the probability is missing; write 0 if there is no transition");
        }
    return entries;
}

} // namespace markov::cli
