#include "algorithm/chain/flow.hpp"

namespace markov {
namespace {

/// `weights` times a dense matrix, by bands of rows that do not depend on the thread count.
std::vector<double> dense_product(const Context &context, const Transitions &matrix,
                                  std::span<const double> weights) {
    const Index states = matrix.states();
    const Index band_rows = std::max<Index>(256, divide_up(states, 32));
    std::vector<std::vector<double>> bands(divide_up(states, band_rows));
    context.pool.run(std::ssize(bands), context.progress, [&](Index band) {
        std::vector<double> &inflows = bands[band];
        inflows.resize(states);
        std::vector<double> row(states);
        const Index end = std::min(states, (band + 1) * band_rows);
        for (Index from = band * band_rows; from < end; ++from) {
            const double weight = weights[from];
            if (weight == 0)
                continue;
            matrix.read_row(from, row.data());
            for (Index to = 0; to < states; ++to)
                inflows[to] += weight * row[to];
        }
        context.progress.poll();
    });
    std::vector<double> product(states);
    for (const auto &inflows : bands)
        std::ranges::transform(product, inflows, product.begin(), std::plus());
    return product;
}

std::vector<double> sparse_product(const Chain &chain, std::span<const double> weights) {
    const Jumps &jumps = chain.jumps();
    std::vector<double> product(chain.states());
    for (Index from = 0; from < chain.states(); ++from) {
        const double weight = weights[from] * (jumps.empty() ? 1 : jumps.follow[from]);
        chain.links().value.for_each_in_row(from, [&](Index to, double probability, Index) {
            product[to] += weight * probability;
        });
    }
    for (const Jump &jump : jumps.kinds) {
        CompensatedSum jumping;
        for (Index from = 0; from < chain.states(); ++from)
            jumping.add(weights[from] * jump.chances[from]);
        for (Index to = 0; to < chain.states(); ++to)
            product[to] += jumping.value() * jump.landing[to];
    }
    return product;
}

} // namespace

std::vector<double> net_flow(const Context &context, const Chain &chain,
                             std::span<const double> weights) {
    const Transitions &links = chain.links().value;
    std::vector<double> net =
        links.is_sparse() ? sparse_product(chain, weights) : dense_product(context, links, weights);
    std::ranges::transform(net, weights, net.begin(), std::minus());
    return net;
}

} // namespace markov
