#include "algorithm/chain/reach.hpp"

#include <algorithm>

namespace markov {

Reach find_reach(const Transitions &transitions, std::span<const double> start) {
    std::vector<bool> is_reached(start.size());
    for (Index state = 0; state < transitions.states(); ++state)
        is_reached[state] = start[state] != 0;
    const Classes classes(transitions);

    Reach reach;
    std::vector<double> row(transitions.states());
    for (Index place = classes.count() - 1; place >= 0; --place) {
        const Index number = classes.downstream_first()[place];
        const auto members = classes.members(number);
        CommunicatingClass group{{members.begin(), members.end()}, classes.period(number)};
        if (std::ranges::none_of(group.states, [&](Index state) { return is_reached[state]; }))
            continue;
        if (classes.is_closed(number)) {
            reach.closed.push_back(std::move(group));
            continue;
        }
        for (const Index from : group.states) {
            reach.transient.push_back(from);
            transitions.read_row(from, row.data());
            for (Index to = 0; to < transitions.states(); ++to)
                if (row[to] != 0)
                    is_reached[to] = true;
        }
    }
    std::ranges::sort(reach.transient);
    return reach;
}

std::vector<double> class_totals(const Reach &reach, std::span<const double> values) {
    std::vector<double> totals;
    for (const CommunicatingClass &group : reach.closed) {
        CompensatedSum sum;
        for (const Index state : group.states)
            sum.add(values[state]);
        totals.push_back(sum.value());
    }
    return totals;
}

} // namespace markov
