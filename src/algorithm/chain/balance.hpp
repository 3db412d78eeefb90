// Detailed balance: weights under which the flows between two states are equal both ways.
#pragma once

#include "algorithm/chain/chain.hpp"
#include "algorithm/chain/wide_number.hpp"
#include "backend/backend.hpp"

namespace markov {

/// As markov_balance_report.
struct Imbalance {
    double share = 0;
    Index source = -1;
    Index target = -1;
    /// Then no weights could do better.
    bool is_one_way = false;
};

/// The imbalance that the rounding of a reversible chain's entries can leave around a long cycle.
inline constexpr double rounding_imbalance = 1e-12;

/// Weights for a chain's states, which cannot underflow.
class Balance {
public:
    explicit Balance(const Chain &chain) : chain_(chain), weights_(chain.states()) {}

    WideNumber weight(Index state) const { return weights_[state]; }
    void set_weight(Index state, double weight) { weights_[state] = WideNumber(weight); }

    /// Gives the states of a class that have no weight those that balance a spanning forest, and
    /// then finds the worst pair in the class. From no weights, this is Kolmogorov's criterion.
    Imbalance weigh(Index group);

private:
    double probability(Index from, Index to) const;
    void spread(Index group);
    void compare(Index one, Index other);
    void compare_unlinked(std::span<const Index> members);

    const Chain &chain_;
    std::vector<WideNumber> weights_;
    Imbalance worst_;
};

/// The worst pair in any closed class, under the stationary distributions.
Imbalance stationary_imbalance(const Context &context, const Chain &chain, double tolerance);

} // namespace markov
