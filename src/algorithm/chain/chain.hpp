// A Markov chain as the algorithms see it.
#pragma once

#include "algorithm/chain/evidence.hpp"
#include "algorithm/chain/walk.hpp"

#include <optional>
#include <unordered_map>

namespace markov {

class Classes;

/// A step follows the links, or takes a jump. A dense chain has its jumps folded into its links.
class Chain {
public:
    /// `names` is empty, or has a distinct name for each state.
    Chain(Walk walk, std::vector<std::string> names, std::optional<Evidence> evidence = {});

    Index states() const { return links().value.states(); }
    const Resident<Transitions> &links() const { return *walk_.links; }
    const Jumps &jumps() const { return walk_.jumps; }
    const Repairs &repairs() const { return walk_.repairs; }
    double damping() const { return walk_.damping; }
    const std::optional<Evidence> &evidence() const { return evidence_; }

    /// The whole chain as one matrix. Its first states() states are the chain's. After them comes
    /// a *hub* for each jump, which the jump passes through in no time. So it has the chain's
    /// classes and hitting probabilities, and in each closed class the same ratios of stationary
    /// probabilities; but a time or a period must not count the steps out of hubs. No hub leads to
    /// a hub, and some state leads to each. Without jumps these are the links.
    const Resident<Transitions> &graph() const;
    /// Those of graph(), with the periods of the chain itself.
    const Classes &classes() const;

    /// The probabilities of a step from `from` to each of the states().
    void read_row(Index from, double *row) const;

    const std::vector<std::string> &names() const { return names_; }
    /// Refuses a name that no state has.
    Index find(std::string_view name) const;
    /// For messages: as `state 3` or `state 3 ("rain")`.
    std::string mention(Index state) const;

private:
    Walk walk_;
    std::vector<std::string> names_;
    std::optional<Evidence> evidence_;
    Lazy<std::unique_ptr<const Resident<Transitions>>> graph_;
    Lazy<std::shared_ptr<const Classes>> classes_;
    Lazy<std::unordered_map<std::string_view, Index>> states_by_name_;
};

} // namespace markov
