#include "algorithm/chain/weights.hpp"

namespace markov {

double l1_norm(std::span<const double> values) {
    CompensatedSum sum;
    for (const double value : values)
        sum.add(std::abs(value));
    return sum.value();
}

double normalise(std::span<double> weights) {
    const double total = l1_norm(weights);
    if (total > 0)
        for (double &weight : weights)
            weight /= total; // The reciprocal of a tiny total would overflow.
    return total;
}

std::vector<double> read_distribution(const ArrayView &source, Index states) {
    source.require_shape({states});
    std::vector<double> weights = source.read_all();
    for (Index state = 0; state < states; ++state)
        if (!(weights[state] >= 0 && weights[state] < infinity))
            reject(source.place(state), " is ", weights[state],
                   ", but a weight must be finite and not negative");
    if (const double total = normalise(weights); !(total > 0 && total < infinity))
        reject(source.name(), " sums to ", total, ", so it cannot be normalised");
    return weights;
}

std::vector<double> normalise_rows(std::span<double> rows, Index states) {
    std::vector<double> totals(std::ssize(rows) / states);
    for (Index row = 0; row < std::ssize(totals); ++row)
        totals[row] = normalise(rows.subspan(row * states, states));
    return totals;
}

void scale(std::span<double> values, double factor) {
    for (double &value : values)
        value *= factor;
}

} // namespace markov
