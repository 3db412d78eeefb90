#pragma once

#include "model/transitions.hpp"

#include <numeric>

namespace markov {

/// The transitions among some of a matrix's states, which it numbers from 0.
class Subchain {
public:
    /// `states` ascend, and must outlive it.
    Subchain(const Transitions &graph, std::span<const Index> states)
        : graph_(graph), states_(states), first_(states.empty() ? 0 : states.front()),
          range_(states.empty() ? 0 : states.back() - first_ + 1) {
        if (range_ == size() || range_ > 4 * stored_entries())
            return;
        members_.assign(range_, -1);
        for (Index member = 0; member < size(); ++member)
            members_[states[member] - first_] = static_cast<std::int32_t>(member);
    }

    const Transitions &graph() const { return graph_; }
    Index size() const { return std::ssize(states_); }

    /// The number of one of the matrix's states, or -1 if it is outside.
    Index member(Index state) const {
        const Index offset = state - first_;
        if (offset < 0 || offset >= range_)
            return -1;
        if (range_ == size())
            return offset;
        if (!members_.empty())
            return members_[offset];
        const auto found = std::ranges::lower_bound(states_, state);
        return *found == state ? found - states_.begin() : -1;
    }

    /// Calls visit(to, probability) for each other member that `from` leads to, in ascending order.
    /// Returns the probability of going outside.
    template <class Visit>
    double for_each_link(Index from, const Visit &visit) const {
        double outside = 0;
        graph_.for_each_in_row(states_[from], [&](Index state, double probability, Index) {
            if (const Index to = member(state); to < 0)
                outside += probability;
            else if (to != from)
                visit(to, probability);
        });
        return outside;
    }

private:
    Index stored_entries() const {
        return std::accumulate(states_.begin(), states_.end(), Index{0}, [&](Index sum, Index row) {
            return sum + graph_.first_entry(row + 1) - graph_.first_entry(row);
        });
    }

    const Transitions &graph_;
    std::span<const Index> states_;
    Index first_;
    Index range_;
    /// For each state in the range. Empty if that has no gaps, or is too long to repay a table.
    std::vector<std::int32_t> members_;
};

} // namespace markov
