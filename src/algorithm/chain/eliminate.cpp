#include "algorithm/chain/eliminate.hpp"

#include "algorithm/chain/factors.hpp"
#include "base/process.hpp"

namespace markov {
namespace {

using Values = std::optional<std::vector<double>>;
/// Another way to the answer, in place of a large dense elimination in wide numbers.
using Detour = std::function<Values()>;

std::optional<Ordering> affordable_ordering(const Subchain &chain, const Allowance &allowance,
                                            Progress &progress) {
    static const auto memory = static_cast<double>(physical_memory_bytes());
    auto ordering = find_ordering(
        chain, {allowance.multiply_adds, std::min(allowance.bytes, memory)}, progress);
    if (!ordering && allowance.multiply_adds == infinity && allowance.bytes == infinity)
        fail(MARKOV_ERROR_OUT_OF_MEMORY, "eliminating ", chain.size(),
             " states would take more memory than the machine has");
    return ordering;
}

bool leaves_soon(const HostContext &context, const Factors<double> &factors, Index size) {
    RecycledVector<double> times(size, 1);
    factors.solve(context, Unknown::rewards, MatrixView<double>{times.data(), size, 1});
    return std::ranges::all_of(times, [](double time) { return time < longest_plain_time; });
}

/// Returns use(ordering, factors, zero), where `zero` has the type that solutions need. It tries
/// float64, which is many times faster, and rescales only the values that it must.
template <class Use>
Values with_factors(const HostContext &context, const Subchain &chain, const Allowance &allowance,
                    bool is_given_plain, const Use &use, const Detour &detour = {}) {
    constexpr Index most_quick_wide_states = 128;
    const auto ordering = affordable_ordering(chain, allowance, context.progress);
    if (!ordering)
        return {};
    {
        const Factors<double> plain(context, chain, *ordering);
        if (leaves_soon(context, plain, chain.size()))
            return is_given_plain ? use(*ordering, plain, 0.0)
                                  : use(*ordering, plain, WideNumber());
        if (!plain.may_have_underflowed(chain))
            return use(*ordering, plain, WideNumber());
    }
    if (detour && chain.size() - ordering->sparse_places > most_quick_wide_states)
        return detour();
    return use(*ordering, Factors<WideNumber>(context, chain, *ordering), WideNumber());
}

/// Whether a row is of a size that float64 can solve for, without overflow or much underflow.
bool is_plain(std::span<const double> row) {
    const double largest = row.empty() ? 0 : std::ranges::max(row);
    return largest == 0 || (largest > 1 / longest_plain_time && largest < longest_plain_time);
}

Values solve_rows(const HostContext &context, const Subchain &chain, Unknown unknown,
                  std::span<const double> given, const Allowance &allowance) {
    if (given.empty())
        return std::vector<double>();
    const Index size = chain.size();
    const Index rows = std::ssize(given) / size;
    bool are_plain = true;
    for (Index row = 0; row < rows; ++row)
        are_plain = are_plain && is_plain(given.subspan(row * size, size));
    const auto use = [&]<class Value>(const Ordering &ordering, const auto &factors, Value) {
        const Index batch = std::clamp<Index>((Index{1} << 22) / size, 1, 96);
        std::vector<double> result(given.size());
        context.pool.run(divide_up(rows, batch), context.progress, [&](Index task) {
            Matrix<Value> matrix(size, std::min(batch, rows - task * batch));
            const auto values = matrix.view();
            const auto for_each = [&](const auto &visit) {
                for (Index state = 0; state < size; ++state)
                    for (Index row = 0; row < values.columns; ++row)
                        visit(values(ordering.place_of(state), row),
                              (task * batch + row) * size + state);
            };
            for_each([&](Value &value, Index at) { value = Value(given[at]); });
            factors.solve(context, unknown, values);
            for_each([&](Value value, Index at) { result[at] = static_cast<double>(value); });
        });
        return result;
    };
    return with_factors(context, chain, allowance, are_plain, use);
}

/// Returns finish(visits), for the visits to each member from `start`, in whichever type holds
/// them.
template <class Finish>
Values with_visits(const HostContext &context, const Subchain &chain, std::span<const double> start,
                   const Allowance &allowance, const Finish &finish, const Detour &detour = {}) {
    const Index size = chain.size();
    const auto use = [&]<class Value>(const Ordering &ordering, const auto &factors, Value) {
        RecycledVector<Value> by_place(size);
        for (Index state = 0; state < size; ++state)
            by_place[ordering.place_of(state)] = Value(start[state]);
        factors.solve(context, Unknown::visits, MatrixView<Value>{by_place.data(), size, 1});
        return finish([&](Index state) { return by_place[ordering.place_of(state)]; });
    };
    return with_factors(context, chain, allowance, is_plain(start), use, detour);
}

/// Adds in halves, so that the error hardly grows with the count.
template <class Term>
auto sum_of(const Term &term, Index first, Index end) -> decltype(term(0)) {
    decltype(term(0)) sum{};
    if (end - first > 64) {
        sum = sum_of(term, first, (first + end) / 2);
        return sum += sum_of(term, (first + end) / 2, end);
    }
    for (Index index = first; index < end; ++index)
        sum += term(index);
    return sum;
}

/// The stationary distribution is in proportion to the visits between two visits to any one state,
/// here states[root].
Values stationary_from(const HostContext &context, const Transitions &graph,
                       std::span<const Index> states, Index root, const Allowance &allowance,
                       const Detour &detour = {}) {
    RecycledVector<Index> rest(states.begin(), states.end());
    rest.erase(rest.begin() + root);
    const Subchain others(graph, rest);
    RecycledVector<double> start(others.size());
    graph.for_each_in_row(states[root], [&](Index to, double probability, Index) {
        if (const Index member = others.member(to); member >= 0)
            start[member] = probability;
    });
    const auto finish = [&](const auto &visits) {
        const decltype(visits(0)) one(1);
        auto total = sum_of(visits, 0, others.size());
        total += one;
        std::vector<double> shares(states.size(), static_cast<double>(one / total));
        for (Index state = 0; state < others.size(); ++state)
            shares[state < root ? state : state + 1] = static_cast<double>(visits(state) / total);
        return shares;
    };
    return with_visits(context, others, start, allowance, finish, detour);
}

/// Where most weight gathers in a few steps. The chain probably comes there soon from anywhere.
Index heavy_state(const Subchain &chain, Progress &progress) {
    constexpr int steps = 32;
    std::vector<double> weights(chain.size(), 1);
    for (int step = 0; step < steps; ++step) {
        for (Index from = 0; from < chain.size(); ++from) {
            const double moving = weights[from] / 2;
            chain.for_each_link(from, [&](Index to, double probability) {
                weights[from] -= moving * probability;
                weights[to] += moving * probability;
            });
        }
        progress.poll();
    }
    return std::ranges::max_element(weights) - weights.begin();
}

} // namespace

Values eliminate_for_stationary(const HostContext &context, const Transitions &graph,
                                std::span<const Index> states, const Allowance &allowance) {
    if (states.size() == 1)
        return std::vector{1.0};
    return stationary_from(context, graph, states, std::ssize(states) - 1, allowance, [&] {
        return stationary_from(context, graph, states,
                               heavy_state({graph, states}, context.progress), allowance);
    });
}

Values eliminate_for_rewards(const HostContext &context, const Transitions &graph,
                             std::span<const Index> states, std::span<const double> rewards,
                             const Allowance &allowance) {
    return solve_rows(context, {graph, states}, Unknown::rewards, rewards, allowance);
}

Values eliminate_for_visits(const HostContext &context, const Transitions &graph,
                            std::span<const Index> states, std::span<const double> starts,
                            const Allowance &allowance) {
    return solve_rows(context, {graph, states}, Unknown::visits, starts, allowance);
}

Values eliminate_for_exits(const HostContext &context, const Transitions &graph,
                           std::span<const Index> states, std::span<const double> start,
                           std::span<const Index> exit_of, Index exits,
                           const Allowance &allowance) {
    const Subchain chain(graph, states);
    std::vector<double> inside(states.size());
    std::ranges::transform(states, inside.begin(), [&](Index state) { return start[state]; });
    return with_visits(context, chain, inside, allowance, [&](const auto &visits) {
        std::vector<CompensatedSum> sums(exits);
        for (Index state = 0; state < std::ssize(start); ++state)
            if (start[state] > 0 && chain.member(state) < 0)
                sums[exit_of[state]].add(start[state]);
        for (Index from = 0; from < chain.size(); ++from)
            graph.for_each_in_row(states[from], [&](Index to, double probability, Index) {
                if (chain.member(to) < 0 && static_cast<bool>(visits(from)))
                    sums[exit_of[to]].add(static_cast<double>(probability * visits(from)));
            });
        std::vector<double> result(exits);
        std::ranges::transform(sums, result.begin(), &CompensatedSum::value);
        return result;
    });
}

} // namespace markov
