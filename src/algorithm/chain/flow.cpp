#include "algorithm/chain/flow.hpp"

#include "algorithm/chain/weights.hpp"

#include <algorithm>

namespace markov {

Flow measure_flow(const Transitions &transitions, std::span<const double> weights, ThreadPool &pool,
                  Progress &progress) {
    const Index states = transitions.states();
    const Index band_rows = std::max<Index>(256, divide_up(states, 32));
    std::vector<std::vector<CompensatedSum>> bands(divide_up(states, band_rows));
    std::vector<double> outflows(states);
    pool.run(std::ssize(bands), progress, [&](Index band) {
        auto &inflows = bands[band];
        inflows.resize(states);
        std::vector<double> row(states);
        for (Index from = band * band_rows; from < std::min(states, (band + 1) * band_rows);
             ++from) {
            if (weights[from] == 0)
                continue;
            transitions.read_row(from, row.data());
            row[from] = 0;
            CompensatedSum outflow;
            for (Index to = 0; to < states; ++to) {
                const double moved = weights[from] * row[to];
                inflows[to].add(moved);
                outflow.add(moved);
            }
            outflows[from] = outflow.value();
            progress.poll();
        }
    });

    Flow flow{std::vector<double>(states),
              std::numeric_limits<double>::epsilon() * l1_norm(outflows)};
    for (Index state = 0; state < states; ++state) {
        CompensatedSum net;
        net.add(-outflows[state]);
        for (const auto &inflows : bands)
            net.add(inflows[state].value());
        flow.net[state] = net.value();
    }
    return flow;
}

} // namespace markov
