// What the rows of a matrix must sum to.
#include "cli/matrix.hpp"
#include "cli/messages.hpp"
#include "cli/output.hpp"

#include <algorithm>
#include <cmath>

namespace markov::cli {
namespace {

/// The first of the sums that is neither 0 nor about `total`; else their number.
size_t first_miss(std::span<const double> sums, double total) {
    const auto misses = [=](double sum) {
        return sum != 0 && std::abs(sum / total - 1) > largest_miss;
    };
    return std::ranges::find_if(sums, misses) - sums.begin();
}

} // namespace

double check_sums(std::span<const double> out_of, std::span<const double> into, MatrixRules rules,
                  const std::string &path, const StatePlace &place) {
    const size_t states = out_of.size();
    const size_t miss = first_miss(out_of, 1);
    const size_t percent_miss = first_miss(out_of, 100);
    if (miss == states)
        return 1;
    if (percent_miss == states) {
        if (!rules.any_sum)
            notice(path + ": the sums are 100, so the entries are read as percentages");
        return 100;
    }
    std::string hint = "--normalise divides by the sum";
    if (first_miss(into, 1) == states || first_miss(into, 100) == states) {
        hint = rules.transpose
                   ? "the rows sum to 1 or 100%, so leave out --transpose"
                   : "the columns sum to 1 or 100%; if each holds the moves from a state, give "
                     "--transpose";
        if (rules.any_sum)
            notice(path + ": " + hint);
    }
    if (rules.any_sum)
        return 1;
    const size_t state = std::max(miss, percent_miss);
    throw Failure(place(state) + ": the " + (rules.transpose ? "column" : "row") + " sums to " +
                  rounded(out_of[state], std::chars_format::general, 12) + ", not " +
                  (percent_miss > miss ? "100" : "1") + " (" + hint + ")");
}

Matrix checked(Matrix matrix, MatrixRules rules, const std::string &path, const StatePlace &place) {
    const size_t states = matrix.names.size();
    std::vector<double> &entries = matrix.entries;
    std::vector<double> out_of(states);
    std::vector<double> into(states);
    for (size_t row = 0; row < states; ++row)
        for (size_t column = 0; column < states; ++column) {
            if (rules.transpose && column > row)
                std::swap(entries[row * states + column], entries[column * states + row]);
            out_of[row] += entries[row * states + column];
            into[column] += entries[row * states + column];
        }
    if (const double total = check_sums(out_of, into, rules, path, place); total != 1)
        for (double &entry : entries)
            entry /= total;
    return matrix;
}

} // namespace markov::cli
