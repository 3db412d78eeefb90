#include "algorithm/chain/ordering.hpp"

#include "algorithm/chain/dense_factors.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>

namespace markov {
namespace {

using Nodes = RecycledVector<std::int32_t>;

/// Fewer states than this, or more links than this share of all pairs, repay no ordering.
constexpr Index least_sparse_states = 48;
constexpr double most_sparse_share = 0.1;
constexpr Index nodes_between_polls = 4096;

struct Adjacency {
    RecycledVector<Index> starts{0};
    Nodes nodes;

    Index size() const { return std::ssize(starts) - 1; }
    std::span<const std::int32_t> operator[](Index node) const {
        return std::span(nodes).subspan(starts[node], starts[node + 1] - starts[node]);
    }
    void end_row() { starts.push_back(std::ssize(nodes)); }

    Adjacency transposed() const {
        Adjacency result{RecycledVector<Index>(starts.size() + 1), Nodes(nodes.size())};
        for (const Index to : nodes)
            ++result.starts[to + 2];
        std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
        for (std::int32_t from = 0; from < size(); ++from)
            for (const Index to : (*this)[from])
                result.nodes[result.starts[to + 1]++] = from;
        result.starts.pop_back();
        return result;
    }
};

/// Nothing if the links are too many for sparse rows.
std::optional<Adjacency> read_links(const Subchain &chain, Progress &progress) {
    const Index size = chain.size();
    if (size < least_sparse_states || !(chain.graph().is_sparse() || chain.graph().has_zeros()))
        return {};
    Adjacency links;
    links.starts.reserve(size + 1);
    for (Index from = 0; from < size; ++from) {
        chain.for_each_link(from, [&](Index to, double) { links.nodes.push_back(to); });
        links.end_row();
        if (static_cast<double>(links.nodes.size()) > most_sparse_share * size * size)
            return {};
        if (from % nodes_between_polls == 0)
            progress.poll();
    }
    return links;
}

/// The states that go first because they fill nothing: those left with no link in, with no link
/// out, or with one neighbour. That is all of a tree, and all of a chain without cycles.
Nodes peel(const Adjacency &out, const Adjacency &in) {
    struct Side {
        std::int32_t count = 0;
        /// The exclusive or of the neighbours, which names the last one.
        std::int32_t mixed = 0;
    };
    RecycledVector<std::array<Side, 2>> sides(out.size());
    std::vector<bool> is_peeled(out.size());
    Nodes peeled;
    const auto consider = [&](std::int32_t node) {
        const auto [a, b] = sides[node];
        if (!is_peeled[node] &&
            (a.count == 0 || b.count == 0 || (a.count + b.count == 2 && a.mixed == b.mixed))) {
            is_peeled[node] = true;
            peeled.push_back(node);
        }
    };
    const std::array lists{&out, &in};
    for (std::int32_t node = 0; node < out.size(); ++node) {
        for (const int side : {0, 1})
            for (const std::int32_t other : (*lists[side])[node]) {
                ++sides[node][side].count;
                sides[node][side].mixed ^= other;
            }
        consider(node);
    }
    for (std::size_t next = 0; next < peeled.size();) {
        const std::int32_t node = peeled[next++];
        for (const int side : {0, 1})
            for (const std::int32_t other : (*lists[1 - side])[node]) {
                --sides[other][side].count;
                sides[other][side].mixed ^= node;
                consider(other);
            }
    }
    return peeled;
}

/// The links in either direction, without those of the `peeled` states.
Adjacency undirected_core(const Adjacency &out, const Adjacency &in,
                          const std::vector<bool> &is_peeled) {
    Adjacency core;
    core.nodes.reserve(2 * out.nodes.size());
    Nodes both;
    for (Index node = 0; node < out.size(); ++node) {
        both.clear();
        if (!is_peeled[node])
            std::ranges::set_union(out[node], in[node], std::back_inserter(both));
        std::ranges::copy_if(both, std::back_inserter(core.nodes),
                             [&](Index other) { return !is_peeled[other]; });
        core.end_row();
    }
    return core;
}

/// Each node's position among `nodes`; or for the others, a position after them all.
Nodes positions_of(const Nodes &nodes, Index size) {
    Nodes positions(size, static_cast<std::int32_t>(size));
    for (std::int32_t position = 0; position < std::ssize(nodes); ++position)
        positions[nodes[position]] = position;
    return positions;
}

/// Sorts `nodes` by approximate minimum degree, in the graph among them. Hubs go last.
Nodes by_minimum_degree(const Adjacency &graph, const Nodes &nodes) {
    const Index size = std::ssize(nodes);
    if (size == 0)
        return {};
    const Nodes positions = positions_of(nodes, graph.size());
    // Eigen needs the diagonal, and its hash of a node's neighbours would overflow 32 bits.
    Eigen::SparseMatrix<std::int8_t, Eigen::ColMajor, Index> pattern(size, size);
    for (Index column = 0; column < size; ++column) {
        pattern.startVec(column);
        pattern.insertBackByOuterInnerUnordered(column, column) = 1;
        for (const Index other : graph[nodes[column]])
            if (positions[other] < column)
                pattern.insertBackByOuterInnerUnordered(column, positions[other]) = 1;
    }
    pattern.finalize();
    Eigen::AMDOrdering<Index>::PermutationType permutation;
    Eigen::AMDOrdering<Index>()(pattern.selfadjointView<Eigen::Upper>(), permutation);
    Nodes sorted(size);
    for (Index place = 0; place < size; ++place)
        sorted[place] = nodes[permutation.indices()[place]];
    return sorted;
}

bool fits(const Allowance &cost, const Allowance &allowance) {
    return cost.multiply_adds <= allowance.multiply_adds && cost.bytes <= allowance.bytes;
}

Allowance dense_cost(double states) {
    return {dense_multiply_adds(states), states * states * sizeof(double)};
}

/// Counts the fill of the graph among `states`, taken in that order, and chooses where to go dense.
std::optional<Ordering> analyse(const Adjacency &graph, Nodes states, const Allowance &allowance,
                                Progress &progress) {
    const auto size = static_cast<std::int32_t>(states.size());
    Ordering result{0, std::move(states), {}, Nodes(size, size)};
    result.places = positions_of(result.states, graph.size());
    Nodes counts(size);
    Nodes seen_from(size, -1);
    Allowance least{0, 0};
    for (std::int32_t place = 0; place < size; ++place) {
        for (const Index other : graph[result.states[place]])
            for (Index at = result.places[other]; at < place && seen_from[at] != place;
                 at = result.parents[at]) {
                seen_from[at] = place;
                result.parents[at] = std::min(result.parents[at], place);
                least.multiply_adds += 2 * counts[at]++ + 1;
                least.bytes += 2 * sizeof(double);
            }
        if (!fits(least, allowance))
            return {};
        if (place % 256 == 0)
            progress.poll();
    }

    Allowance sparse{0, 0};
    double cheapest = infinity;
    for (Index place = 0; place <= size; ++place) {
        const Allowance dense = dense_cost(static_cast<double>(size - place));
        const Allowance cost{sparse.multiply_adds + dense.multiply_adds,
                             sparse.bytes + dense.bytes};
        if (cost.multiply_adds < cheapest && fits(cost, allowance)) {
            cheapest = cost.multiply_adds;
            result.sparse_places = place;
        }
        const double count = place < size ? counts[place] : 0;
        sparse.multiply_adds += sparse_slowness * count * count;
        sparse.bytes += 2 * count * (sizeof(double) + sizeof(std::int32_t));
    }
    return cheapest < infinity ? std::optional(std::move(result)) : std::nullopt;
}

/// Ordering a well-connected graph takes long and cannot be stopped, so this tries growing
/// neighbourhoods first. They grow by their independent cycles, which bound the dense part.
bool some_part_is_too_dear(const Adjacency &graph, const Nodes &nodes, const Allowance &allowance,
                           Progress &progress) {
    const double all_cycles = static_cast<double>(graph.nodes.size()) / 2 - nodes.size();
    const double hub_degree = 10 * std::sqrt(static_cast<double>(nodes.size()));
    double next_trial = 2 * std::min(std::cbrt(3 * allowance.multiply_adds),
                                     std::sqrt(allowance.bytes / sizeof(double)));
    next_trial = std::max<double>(next_trial, least_sparse_states);
    double cycles = 0;
    std::vector<bool> is_taken(graph.size());
    Nodes part;
    const auto take = [&](std::int32_t node) {
        if (is_taken[node] || static_cast<double>(graph[node].size()) > hub_degree)
            return;
        is_taken[node] = true;
        part.push_back(node);
        cycles += std::ranges::count_if(graph[node], [&](Index to) { return is_taken[to]; }) - 1;
    };
    std::size_t expanded = 0;
    for (auto seed = nodes.begin(); seed != nodes.end() && 2 * next_trial < all_cycles;) {
        if (expanded == part.size())
            take(*seed++);
        else
            std::ranges::for_each(graph[part[expanded++]], take);
        if (cycles < next_trial)
            continue;
        if (!analyse(graph, by_minimum_degree(graph, part), allowance, progress))
            return true;
        next_trial = 2.5 * cycles;
    }
    return false;
}

} // namespace

std::optional<Ordering> find_ordering(const Subchain &chain, const Allowance &allowance,
                                      Progress &progress) {
    const Index size = chain.size();
    Nodes states;
    Nodes remaining;
    Adjacency core;
    if (const auto out = read_links(chain, progress)) {
        const Adjacency in = out->transposed();
        states = peel(*out, in);
        std::vector<bool> is_peeled(size);
        for (const Index state : states)
            is_peeled[state] = true;
        for (std::int32_t state = 0; state < size; ++state)
            if (!is_peeled[state])
                remaining.push_back(state);
        core = undirected_core(*out, in, is_peeled);
    } else if (fits(dense_cost(static_cast<double>(size)), allowance)) {
        return Ordering();
    } else {
        return {};
    }
    if (some_part_is_too_dear(core, remaining, allowance, progress))
        return {};
    std::ranges::copy(by_minimum_degree(core, remaining), std::back_inserter(states));
    return analyse(core, std::move(states), allowance, progress);
}

} // namespace markov
