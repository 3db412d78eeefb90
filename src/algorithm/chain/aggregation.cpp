#include "algorithm/chain/aggregation.hpp"

#include <numeric>
#include <utility>

namespace markov {
namespace {

/// A move is likely if it has this share of the probability of its state's likeliest.
constexpr double likely_share = 0.4;
/// Stands in for a flow that underflows, which keeps the coarse chain irreducible.
constexpr double least_flow = 1e-300;
constexpr Index states_between_polls = 256;

/// A state's place in its group, in the order in which others would rather join it.
enum class Role : std::uint8_t { root, alone, child, grandchild };

/// The root of each state's group.
template <class Matrix>
std::vector<std::int32_t> choose_roots(const Matrix &matrix, Progress &progress) {
    std::vector<std::int32_t> roots(matrix.states());
    std::iota(roots.begin(), roots.end(), 0);
    std::vector<Role> roles(matrix.states(), Role::alone);
    for (Index from = 0; from < matrix.states(); ++from) {
        if (from % states_between_polls == 0)
            progress.poll();
        if (roles[from] == Role::root)
            continue;
        struct Move {
            Index to = -1;
            double probability = 0;
        };
        std::array<Move, 4> best_by_role;
        double likeliest = 0;
        matrix.for_each_in_row(from, [&](Index to, double probability, Index) {
            Move &best = best_by_role[static_cast<std::size_t>(roles[to])];
            if (to != from && probability > best.probability) {
                best = {to, probability};
                likeliest = std::max(likeliest, probability);
            }
        });
        for (const Role role : {Role::root, Role::alone, Role::child}) {
            const auto [to, probability] = best_by_role[static_cast<std::size_t>(role)];
            if (to < 0 || probability < likely_share * likeliest)
                continue;
            roots[from] = roots[to];
            roles[from] = role == Role::child ? Role::grandchild : Role::child;
            roles[roots[to]] = Role::root;
            break;
        }
    }
    return roots;
}

} // namespace

template <class Matrix, class Visit>
void Aggregation::for_each_crossing(const Matrix &matrix, Index group, Progress &progress,
                                    const Visit &visit) const {
    for (Index member = starts_[group]; member < starts_[group + 1]; ++member) {
        if (member % states_between_polls == 0)
            progress.poll();
        const Index from = members_[member];
        matrix.for_each_in_row(from, [&](Index to, double probability, Index) {
            if (group_of_[to] != group)
                visit(from, group_of_[to], probability);
        });
    }
}

template <class Matrix>
Aggregation::Aggregation(const Matrix &matrix, Progress &progress)
    : group_of_(matrix.states()), members_(matrix.states()) {
    const auto roots = choose_roots(matrix, progress);
    std::int32_t count = 0;
    for (Index state = 0; state < matrix.states(); ++state)
        if (roots[state] == state)
            group_of_[state] = count++;
    starts_.resize(count + 1);
    for (Index state = 0; state < matrix.states(); ++state) {
        group_of_[state] = group_of_[roots[state]];
        ++starts_[group_of_[state] + 1];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<Index> next = starts_;
    for (std::int32_t state = 0; state < matrix.states(); ++state)
        members_[next[group_of_[state]]++] = state;

    std::vector<Index> last_seen_from(count, -1);
    auto &targets = coarse_.pattern->targets;
    for (Index group = 0; group < count; ++group) {
        for_each_crossing(matrix, group, progress, [&](Index, Index to, double) {
            if (std::exchange(last_seen_from[to], group) != group)
                coarse_.add(to, 0);
        });
        std::sort(targets.begin() + coarse_.pattern->starts.back(), targets.end());
        coarse_.end_row();
    }
}

template <class Matrix>
std::vector<double> Aggregation::gather(const Matrix &matrix, std::span<const double> weights,
                                        Progress &progress) {
    std::vector<CompensatedSum> flows(groups());
    for (Index group = 0; group < groups(); ++group) {
        for_each_crossing(matrix, group, progress, [&](Index from, Index to, double probability) {
            flows[to].add(weights[from] * probability);
        });
        coarse_.for_each_in_row(group, [&](Index to, double, Index entry) {
            coarse_.rates[entry] = std::max(std::exchange(flows[to], {}).value(), least_flow);
        });
    }
    return coarse_.normalise_rows();
}

template Aggregation::Aggregation(const Transitions &, Progress &);
template Aggregation::Aggregation(const Moves &, Progress &);
template std::vector<double> Aggregation::gather(const Transitions &, std::span<const double>,
                                                 Progress &);
template std::vector<double> Aggregation::gather(const Moves &, std::span<const double>,
                                                 Progress &);

} // namespace markov
