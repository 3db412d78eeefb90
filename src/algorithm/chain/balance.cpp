#include "algorithm/chain/balance.hpp"

#include "algorithm/chain/stationary.hpp"
#include "algorithm/chain/structure.hpp"

#include <map>

namespace markov {
namespace {

double jump_probability(const Jumps &jumps, Index from, Index to) {
    double total = 0;
    for (const Jump &jump : jumps.kinds)
        total += jump.chances[from] * jump.landing[to];
    return total;
}

/// Groups states that jump alike. Only dangling ones differ from the rest, so groups are few.
std::vector<std::vector<Index>> group_by_chances(const Jumps &jumps,
                                                 std::span<const Index> states) {
    std::map<std::pair<double, double>, std::size_t> numbers;
    std::vector<std::vector<Index>> groups;
    for (const Index state : states) {
        const std::pair chances(jumps.kinds.front().chances[state],
                                jumps.kinds.back().chances[state]);
        const std::size_t number = numbers.try_emplace(chances, numbers.size()).first->second;
        groups.resize(numbers.size());
        groups[number].push_back(state);
    }
    return groups;
}

/// The smallest stationary probability that can show an imbalance of about `share`.
double least_trusted(const Convergence &convergence, double share) {
    constexpr double far_above_underflow = 1e-290;
    constexpr double margin = 1e3;
    return convergence.method == MARKOV_CONVERGE_ELIMINATION
               ? far_above_underflow
               : std::max(far_above_underflow, margin * convergence.error_estimate / share);
}

} // namespace

double Balance::probability(Index from, Index to) const {
    const Jumps &jumps = chain_.jumps();
    const double link = chain_.links().value.at(from, to);
    return jumps.empty() ? link : jumps.follow[from] * link + jump_probability(jumps, from, to);
}

/// Breadth first, so that the cycles that the other transitions close are short.
void Balance::spread(Index group) {
    const Transitions &graph = chain_.graph().value;
    const Classes &classes = chain_.classes();
    const auto members = real_members(chain_, group);
    std::vector<Index> weighed;
    for (const Index state : members)
        if (weights_[state])
            weighed.push_back(state);
    if (weighed.empty()) {
        set_weight(members.front(), 1);
        weighed.push_back(members.front());
    }
    const auto pass_on = [&](Index from, Index to) {
        if (weights_[to] || classes.class_of(to) != group)
            return;
        const double forth = probability(from, to);
        const double back = probability(to, from);
        if (back == 0) {
            worst_ = {1, from, to, true};
        } else {
            weights_[to] = weights_[from] * WideNumber(forth) / WideNumber(back);
            weighed.push_back(to);
        }
    };
    StateSet hub_is_spent(chain_.jumps().kinds.size());
    for (std::size_t next = 0;
         next < weighed.size() && weighed.size() < members.size() && !worst_.is_one_way; ++next) {
        const Index from = weighed[next];
        graph.for_each_in_row(from, [&](Index to, double, Index) {
            if (const Index hub = to - chain_.states(); hub < 0) {
                pass_on(from, to);
            } else if (!hub_is_spent[hub] && classes.class_of(to) == group) {
                hub_is_spent[hub] = true;
                graph.for_each_in_row(to, [&](Index end, double, Index) { pass_on(from, end); });
            }
        });
    }
}

void Balance::compare(Index one, Index other) {
    const WideNumber forth = weights_[one] * WideNumber(probability(one, other));
    const WideNumber back = weights_[other] * WideNumber(probability(other, one));
    if (worst_.is_one_way || (!forth && !back))
        return;
    const double ratio = forth ? static_cast<double>(back / forth) : infinity;
    const bool is_one_way = !forth || !back;
    if (const double share = 1 - std::min(ratio, 1 / ratio); share > worst_.share || is_one_way)
        worst_ = {share, ratio < 1 ? one : other, ratio < 1 ? other : one, is_one_way};
}

/// Between states that only jumps join, the ratio of the flows is a number of the one over a number
/// of the other. So each state's worst partner is the first unlinked one in a sorted list.
void Balance::compare_unlinked(std::span<const Index> members) {
    const Transitions &links = chain_.links().value;
    const auto groups = group_by_chances(chain_.jumps(), members);
    for (const std::vector<Index> &sources : groups)
        for (const std::vector<Index> &targets : groups) {
            std::vector<std::pair<WideNumber, Index>> partners;
            for (const Index to : targets)
                if (const double chance = jump_probability(chain_.jumps(), sources[0], to);
                    chance > 0)
                    partners.emplace_back(weights_[to] / WideNumber(chance), to);
            std::ranges::stable_sort(partners, [](const auto &a, const auto &b) {
                return static_cast<double>(a.first / b.first) < 1;
            });
            for (const Index from : sources) {
                const auto worst = std::ranges::find_if(partners, [&](const auto &partner) {
                    const Index to = partner.second;
                    return to != from && links.at(from, to) == 0 && links.at(to, from) == 0;
                });
                if (worst != partners.end())
                    compare(from, worst->second);
            }
        }
}

Imbalance Balance::weigh(Index group) {
    const Classes &classes = chain_.classes();
    const Transitions &links = chain_.links().value;
    const auto members = real_members(chain_, group);
    worst_ = {};
    if (members.size() < 2)
        return worst_;
    spread(group);
    for (const Index from : members) {
        if (worst_.is_one_way)
            return worst_;
        links.for_each_in_row(from, [&](Index to, double, Index) {
            if (classes.class_of(to) == group && (to > from || links.at(to, from) == 0))
                compare(from, to);
        });
    }
    if (members.size() < classes.members(group).size() && !worst_.is_one_way)
        compare_unlinked(members);
    return worst_;
}

// Weights that balance every pair are stationary, so a reversible class needs no solve. In any
// other, the forest only stands in for stationary probabilities that are too small to trust.
Imbalance stationary_imbalance(const Context &context, const Chain &chain, double tolerance) {
    const double negligible = std::min(rounding_imbalance, tolerance);
    Balance balance(chain);
    Imbalance worst;
    std::vector<std::pair<Index, double>> unbalanced;
    for (Index group = 0; group < chain.classes().closed_count(); ++group) {
        const Imbalance found = balance.weigh(group);
        if (found.is_one_way)
            return found;
        if (found.share > negligible)
            unbalanced.emplace_back(group, found.share);
        else if (found.share > worst.share)
            worst = found;
        if (chain.classes().members(group).size() > 1)
            context.progress.poll();
    }
    if (unbalanced.empty())
        return worst;
    // Flows need small probabilities to many digits, which a damped chain's iteration does not
    // give.
    constexpr Index most_eliminated = 2048;
    const Solved stationary = stationary_distributions(
        context, chain,
        {chain.states() <= most_eliminated ? MARKOV_CONVERGE_ELIMINATION : MARKOV_CONVERGE_AUTO});
    for (const auto &[group, share] : unbalanced) {
        const double least = least_trusted(stationary.convergence, share);
        for (const Index state : real_members(chain, group))
            balance.set_weight(state,
                               stationary.values[state] >= least ? stationary.values[state] : 0);
        if (const Imbalance found = balance.weigh(group); found.share > worst.share)
            worst = found;
    }
    return worst;
}

} // namespace markov
