// The structure of a chain, which follows from the exact zeros of its matrix.
#pragma once

#include "model/transitions.hpp"

namespace markov {

/// The communicating classes of a matrix, in flat arrays, since there may be millions. The closed
/// ones are numbered first and then the others, both in the order of their lowest states.
class Classes {
public:
    /// Steps out of the last `hubs` states take no time. No such state may lead to another.
    /// A `progress` is given up to `work_per_state` for each state.
    explicit Classes(const Transitions &transitions, Index hubs = 0, Progress *progress = nullptr);

    static constexpr Index work_per_state = 3;

    Index count() const { return std::ssize(periods_); }
    Index closed_count() const { return closed_count_; }
    Index class_of(Index state) const { return class_of_[state]; }

    /// In ascending order, so any hubs come last.
    std::span<const Index> members(Index group) const {
        return std::span(members_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
    }
    /// Whether the chain can never leave it.
    bool is_closed(Index group) const { return group < closed_count_; }
    bool is_recurrent(Index state) const { return is_closed(class_of(state)); }
    /// The greatest common divisor of its cycles' durations; 0 if it has no cycle.
    Index period(Index group) const { return periods_[group]; }
    /// Whether a closed class has a period above 1.
    bool is_periodic() const;
    /// From 0 to the period less 1. A step within a class raises it by 1, modulo the period.
    Index phase(Index state) const { return phases_[state]; }

    /// The classes, each after all those that it can reach.
    std::span<const std::int32_t> downstream_first() const { return downstream_first_; }

private:
    void renumber(const std::vector<bool> &is_open);
    void list_members();

    Index closed_count_ = 0;
    std::vector<std::int32_t> class_of_;
    std::vector<std::int32_t> phases_;
    std::vector<std::int32_t> periods_;
    std::vector<std::int32_t> downstream_first_;
    std::vector<std::int32_t> starts_;
    std::vector<Index> members_;
};

} // namespace markov
