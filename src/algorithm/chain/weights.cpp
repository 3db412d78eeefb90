#include "algorithm/chain/weights.hpp"

#include <numeric>

namespace markov {

double l1_norm(std::span<const double> values, const Workers &workers) {
    return workers.sum_blocks(std::ssize(values), [values](Index begin, Index end) {
        // Short plain sums lose little, and are several times faster than compensated ones.
        constexpr Index run = 16;
        CompensatedSum sum;
        for (Index first = begin; first < end; first += run) {
            const auto part = values.subspan(first, std::min(run, end - first));
            sum.add(std::transform_reduce(part.begin(), part.end(), 0.0, std::plus(),
                                          [](double value) { return std::abs(value); }));
        }
        return sum.value();
    });
}

double normalise(std::span<double> weights, const Workers &workers) {
    const double total = l1_norm(weights, workers);
    if (total > 0 && total != 1)
        workers.for_each_block(std::ssize(weights), 1, [weights, total](Index begin, Index end) {
            for (double &weight : weights.subspan(begin, end - begin))
                weight /= total; // The reciprocal of a tiny total would overflow.
        });
    return total;
}

void require_weights(std::span<const double> weights, const ArrayView &source, Index first) {
    for (Index at = 0; at < std::ssize(weights); ++at)
        if (!(weights[at] >= 0 && weights[at] < infinity))
            reject(source.place(first + at), " is ", weights[at],
                   ", but a weight must be finite and not negative");
}

std::vector<double> read_distribution(const ArrayView &source, Index states) {
    source.require_shape({states});
    std::vector<double> weights = source.read_all();
    require_weights(weights, source);
    if (const double total = normalise(weights); !(total > 0 && total < infinity))
        reject(source.name(), " sums to ", total, ", so it cannot be normalised");
    return weights;
}

std::vector<double> normalise_rows(std::span<double> rows, Index states, const Workers &workers) {
    std::vector<double> totals(std::ssize(rows) / states);
    for (Index row = 0; row < std::ssize(totals); ++row)
        totals[row] = normalise(rows.subspan(row * states, states), workers);
    return totals;
}

void scale(std::span<double> values, double factor, const Workers &workers) {
    if (factor != 1)
        workers.for_each_block(std::ssize(values), 1, [values, factor](Index begin, Index end) {
            for (double &value : values.subspan(begin, end - begin))
                value *= factor;
        });
}

} // namespace markov
