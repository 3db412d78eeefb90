#include "cli/series/tally.hpp"

#include <algorithm>
#include <cmath>

namespace markov::cli {
namespace {

Tally tally_column(const Series &series, size_t column) {
    Tally tally;
    double previous = 0;
    for (size_t at = column; at < series.values.size(); at += series.columns.size()) {
        const double value = series.values[at];
        if (std::isnan(value))
            continue;
        if (value < 0 || value > std::floor(value))
            return {false};
        Tally one{true, 1, value, value, 1};
        if (tally.count > 0 && value + previous > 0) {
            const double change = value - previous;
            one.spread = std::min(9.0, change * change / (value + previous));
            one.pairs = 1;
        }
        tally.add(one);
        previous = value;
    }
    return tally;
}

} // namespace

double Tally::dispersion() const {
    return spread / std::max(pairs, 1.0);
}

void Tally::add(const Tally &other) {
    are_whole = are_whole && other.are_whole;
    count += other.count;
    sum += other.sum;
    at_most = (most >= other.most ? at_most : 0) + (other.most >= most ? other.at_most : 0);
    most = std::max(most, other.most);
    spread += other.spread;
    pairs += other.pairs;
}

std::vector<Tally> tally_columns(const Series &series) {
    std::vector<Tally> tallies;
    tallies.reserve(series.columns.size());
    for (size_t column = 0; column < series.columns.size(); ++column)
        tallies.push_back(tally_column(series, column));
    return tallies;
}

} // namespace markov::cli
