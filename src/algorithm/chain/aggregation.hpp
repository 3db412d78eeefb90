// A smaller chain whose states are groups of another's. Matrix is Transitions or Moves.
#pragma once

#include "algorithm/chain/moves.hpp"

namespace markov {

/// Each state of a group reaches its root in two likely moves at most. So no group straddles a weak
/// coupling, and a few steps settle the shares within it.
class Aggregation {
public:
    /// `matrix` is irreducible, with at least two states. There are fewer groups than states.
    template <class Matrix>
    Aggregation(const Matrix &matrix, Progress &progress);

    Index groups() const { return coarse_.states(); }
    Index group_of(Index state) const { return group_of_[state]; }

    /// Makes coarse() the jump chain among two or more groups when the states have these weights,
    /// and returns the flow out of each group. Only flows between groups are summed, and nothing is
    /// subtracted, so the weakest coupling keeps all its digits. `matrix` keeps its pattern.
    template <class Matrix>
    std::vector<double> gather(const Matrix &matrix, std::span<const double> weights,
                               Progress &progress);
    const Moves &coarse() const { return coarse_; }

private:
    template <class Matrix, class Visit>
    void for_each_crossing(const Matrix &matrix, Index group, Progress &progress,
                           const Visit &visit) const;

    std::vector<std::int32_t> group_of_;
    /// The states, group after group, and where each group starts among them.
    std::vector<std::int32_t> members_;
    std::vector<Index> starts_;
    Moves coarse_;
};

} // namespace markov
