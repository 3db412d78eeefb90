// The moves of a chain from one state to another, for an iteration to rearrange.
#pragma once

#include "algorithm/chain/subchain.hpp"
#include "backend/resident.hpp"

namespace markov {

/// Positive rates in compressed sparse rows, without a diagonal. Rows may have any sum.
struct Moves {
    std::shared_ptr<Sparsity> pattern = std::make_shared<Sparsity>(Sparsity{{0}, {}});
    std::vector<double> rates;

    Index states() const { return pattern->states(); }
    Index entries() const { return std::ssize(rates); }

    /// Adds to the row being built, in ascending order.
    void add(Index to, double rate) {
        pattern->targets.push_back(static_cast<std::int32_t>(to));
        rates.push_back(rate);
    }
    void end_row() { pattern->starts.push_back(entries()); }

    /// As Transitions::for_each_in_row().
    template <class Visit>
    void for_each_in_row(Index from, const Visit &visit) const {
        const Index end = pattern->starts[from + 1];
        for (Index entry = pattern->starts[from]; entry < end; ++entry)
            visit(Index{pattern->targets[entry]}, rates[entry], entry);
    }

    /// Makes these the probabilities of the jump chain. Returns what each row summed to.
    std::vector<double> normalise_rows();
    /// Needs rows that sum to 1.
    Resident<Transitions> as_matrix(const Workers &workers = {}) const;
};

/// Some states of a chain, numbered from 0.
struct Region {
    Moves moves;
    /// The rate at which each state leaves the region.
    std::vector<double> exits;
};

Region region_of(const Subchain &chain, Progress &progress);

/// The region with time running backwards, given the `visits` from a start of 1 in each state.
Region reversed(const Region &region, std::span<const double> visits);

} // namespace markov
