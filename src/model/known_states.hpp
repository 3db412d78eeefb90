#pragma once

#include "base/array.hpp"

#include <memory>

namespace markov {

/// What the caller knows of each row's state: a label, a set of allowed states, or nothing. A state
/// that is ruled out has a density of zero at that row. Copies are cheap.
class KnownStates {
public:
    /// The rule of a row of which nothing is known.
    static constexpr std::int32_t unknown = -1;

    KnownStates() = default;
    /// Checks and copies both, either of which may be null. `labels` has a state for each row, or
    /// -1 or NaN; `allowed` is rows x states of 0 and 1.
    KnownStates(const ArrayView *labels, const ArrayView *allowed, Index rows);

    bool empty() const { return table_ == nullptr; }
    /// Whether every row has a label.
    bool is_complete() const { return table_ && table_->is_complete; }
    /// The states of a model that it suits, at the least.
    Index least_states() const;
    /// Refuses a model with a number of states that it does not suit.
    void check(Index states) const;

    /// The row's only allowed state, or a negative number.
    Index label(Index row) const { return table_ ? table_->rules[row] : unknown; }
    bool allows(Index row, Index state) const {
        const Index rule = label(row);
        if (rule >= unknown)
            return rule == unknown || rule == state;
        return ((table_->rules[-rule - 2 + table_->rows + state / 32] >> (state % 32)) & 1) != 0;
    }
    /// Gives the states that the row rules out a log-density of -inf.
    void rule_out(Index row, std::span<double> log_densities) const;

    /// As kernels read it: a rule for each row, and then sets, with a bit for each state. A rule is
    /// a label, `unknown`, or -2 less the place of a set among the sets.
    std::span<const std::int32_t> packed() const { return table_->rules; }

private:
    struct Table {
        Index rows = 0;
        std::vector<std::int32_t> rules;
        /// The columns of `allowed`, or 0.
        Index set_states = 0;
        Index row_of_largest_label = -1;
        bool is_complete = true;
    };

    std::shared_ptr<const Table> table_;
};

} // namespace markov
