#include "algorithm/chain/iterate.hpp"

#include "algorithm/chain/iteration.hpp"
#include "algorithm/chain/moves.hpp"
#include "algorithm/chain/weights.hpp"

namespace markov {
namespace {

/// A chain that stays put more often than this iterates faster without its diagonal.
constexpr double most_staying = 0.75;
/// So many visits cannot raise a flow near underflow to faint_weight.
constexpr double most_faint_visits = 1e25;

/// Values whose errors are `relative` times themselves, plus their `slack`.
struct Estimated {
    std::vector<double> values;
    std::vector<double> slack;
    double relative = 0;
};

/// Balances chains, and adds up what that takes.
class Balancer {
public:
    /// Each balance is held to `share` of the tolerance.
    Balancer(const Context &context, const ConvergeRules &rules, double share)
        : context_(context), rules_(rules), share_(share) {}

    /// Begins another row, which has all the products again.
    void renew() { products_ = 0; }

    Estimated stationary(const Resident<Transitions> &chain) {
        Balanced found =
            balance(context_, chain, share_ * rules_.tolerance, rules_.most_products - products_);
        products_ += found.products;
        if (found.products > 0)
            spent_.trace = found.trace;
        if (!found.faint.empty() && found.relative_error < infinity &&
            !leaves_soon({chain.value, found.faint}))
            found.relative_error = infinity;
        spent_.products = std::max(spent_.products, products_);
        std::vector<double> slack(found.weights.size(), found.faint.empty() ? 0 : faint_weight);
        return {std::move(found.weights), std::move(slack), found.relative_error};
    }

    /// In proportion to the stationary distribution: that of the jump chain, times the stays.
    Estimated stationary(Moves moves) {
        const std::vector<double> leaving = moves.normalise_rows();
        const Resident<Transitions> jump_chain = moves.as_matrix();
        moves = {};
        Estimated found = stationary(jump_chain);
        const double slowest = std::ranges::min(leaving);
        for (std::size_t state = 0; state < leaving.size(); ++state) {
            const double stay = slowest / leaving[state];
            found.values[state] *= stay;
            found.slack[state] *= stay;
            if (found.values[state] < std::numeric_limits<double>::min())
                found.slack[state] += std::numeric_limits<double>::denorm_min();
        }
        return found;
    }

    /// Sends what leaves the region back to the start, through one more state. The visits are then
    /// the stationary weights, in units of that state's.
    Estimated visits(const Region &region, std::span<const double> start) {
        Estimated visits{std::vector<double>(start.size()), std::vector<double>(start.size())};
        const std::vector<Index> reached = reach(region.moves, start);
        if (reached.empty())
            return visits;
        const double total = l1_norm(start);
        if (total == infinity) {
            visits.values.assign(start.begin(), start.end());
            visits.relative = infinity;
            return visits;
        }
        std::vector<Index> places(start.size());
        for (Index place = 0; place < std::ssize(reached); ++place)
            places[reached[place]] = place;
        Moves loop;
        for (const Index from : reached) {
            region.moves.for_each_in_row(
                from, [&](Index to, double rate, Index) { loop.add(places[to], rate); });
            if (region.exits[from] > 0)
                loop.add(std::ssize(reached), region.exits[from]);
            loop.end_row();
        }
        for (const Index to : reached)
            if (start[to] > 0)
                loop.add(places[to], start[to] / total);
        loop.end_row();

        const Estimated found = stationary(std::move(loop));
        const double unit = std::max(found.values.back(), found.slack.back());
        for (std::size_t place = 0; place < reached.size(); ++place) {
            visits.values[reached[place]] = found.values[place] / unit * total;
            visits.slack[reached[place]] = found.slack[place] / unit * total;
        }
        visits.relative = found.slack.back() < unit / 4
                              ? 2 * (found.relative + found.slack.back() / unit)
                              : infinity;
        return visits;
    }

    Solved finish(std::vector<double> values, double error) const {
        Convergence convergence = spent_;
        convergence.error_estimate = std::isnan(error) ? infinity : error;
        convergence.converged = convergence.error_estimate <= rules_.tolerance;
        return {std::move(values), convergence};
    }

private:
    /// Faint states could hide a well that holds most of the weight, behind a barrier that float64
    /// cannot express. Their visits from a start in each of them do not underflow, and show it.
    bool leaves_soon(const Subchain &faint) {
        if (is_checking_)
            return false;
        is_checking_ = true;
        const Estimated stays =
            visits(region_of(faint, context_.progress), std::vector<double>(faint.size(), 1));
        is_checking_ = false;
        return stays.relative < 1 && std::ranges::max(stays.values) < most_faint_visits;
    }

    /// The states that `start` leads to, in ascending order.
    static std::vector<Index> reach(const Moves &moves, std::span<const double> start) {
        std::vector<bool> is_reached(start.size());
        std::vector<Index> reached;
        const auto arrive = [&](Index state, double weight, Index) {
            if (weight > 0 && !is_reached[state]) {
                is_reached[state] = true;
                reached.push_back(state);
            }
        };
        for (Index state = 0; state < std::ssize(start); ++state)
            arrive(state, start[state], 0);
        for (std::size_t done = 0; done < reached.size();)
            moves.for_each_in_row(reached[done++], arrive);
        std::ranges::sort(reached);
        return reached;
    }

    const Context &context_;
    const ConvergeRules &rules_;
    double share_;
    Index products_ = 0;
    bool is_checking_ = false;
    Convergence spent_{.method = MARKOV_CONVERGE_ITERATION, .trace = {}};
};

/// The largest error, relative to the largest value. There is no estimate after an overflow.
double error_of(const Estimated &row) {
    const double slack = std::ranges::max(row.slack);
    const double largest = std::ranges::max(row.values);
    return largest < infinity ? row.relative + (slack > 0 ? slack / largest : 0) : infinity;
}

bool suits_iteration(const Transitions &graph, std::span<const Index> states) {
    return std::ssize(states) == graph.states() && std::ranges::all_of(states, [&](Index state) {
               return graph.at(state, state) <= most_staying;
           });
}

} // namespace

Solved iterate_for_stationary(const Context &context, const Resident<Transitions> &graph,
                              std::span<const Index> states, Index counted,
                              const ConvergeRules &rules) {
    Balancer balancer(context, rules, 0.25);
    Estimated found =
        suits_iteration(graph.value, states)
            ? balancer.stationary(graph)
            : balancer.stationary(region_of({graph.value, states}, context.progress).moves);
    const double slack = l1_norm(std::span(found.slack).first(counted)) /
                         l1_norm(std::span(found.values).first(counted));
    normalise(found.values);
    return balancer.finish(std::move(found.values), 2 * (found.relative + slack));
}

// With v the visits from a start of 1 in each state, v x are the visits of the reversed chain from
// the start v times the rewards. Nothing is subtracted on the way.
Solved iterate_for_rewards(const Context &context, const Transitions &graph,
                           std::span<const Index> states, std::span<const double> rewards,
                           const ConvergeRules &rules) {
    const std::size_t count = states.size();
    Balancer balancer(context, rules, 1.0 / 16);
    Region region = region_of({graph, states}, context.progress);
    Estimated scales = balancer.visits(region, std::vector<double>(count, 1));
    for (std::size_t state = 0; state < count; ++state) {
        // Even an iteration that failed must leave visits that can be divided by.
        const double visits = std::clamp(scales.values[state], 1.0, 1e290);
        const double moved = visits == scales.values[state] ? 0 : scales.values[state] - visits;
        scales.slack[state] = (scales.slack[state] + std::abs(moved)) / visits;
        scales.values[state] = visits;
    }
    const double scale_error = scales.relative + std::ranges::max(scales.slack);
    region = reversed(region, scales.values);

    std::vector<double> values;
    double error = 0;
    for (std::size_t first = 0; first < rewards.size(); first += count, balancer.renew()) {
        std::vector<double> start(count);
        std::ranges::transform(rewards.subspan(first, count), scales.values, start.begin(),
                               std::multiplies());
        Estimated row = balancer.visits(region, start);
        std::ranges::transform(row.values, scales.values, row.values.begin(), std::divides());
        std::ranges::transform(row.slack, scales.values, row.slack.begin(), std::divides());
        error = std::max(error, error_of(row) + 3 * scale_error);
        values.insert(values.end(), row.values.begin(), row.values.end());
    }
    return balancer.finish(std::move(values), error);
}

Solved iterate_for_visits(const Context &context, const Transitions &graph,
                          std::span<const Index> states, std::span<const double> starts,
                          const ConvergeRules &rules) {
    Balancer balancer(context, rules, 0.25);
    const Region region = region_of({graph, states}, context.progress);
    std::vector<double> values;
    double error = 0;
    for (std::size_t first = 0; first < starts.size(); first += states.size(), balancer.renew()) {
        const Estimated row = balancer.visits(region, starts.subspan(first, states.size()));
        error = std::max(error, error_of(row));
        values.insert(values.end(), row.values.begin(), row.values.end());
    }
    return balancer.finish(std::move(values), error);
}

Solved iterate_for_exits(const Context &context, const Transitions &graph,
                         std::span<const Index> states, std::span<const double> start,
                         std::span<const Index> exit_of, Index exits, const ConvergeRules &rules) {
    Balancer balancer(context, rules, 0.125);
    const Subchain inside(graph, states);
    std::vector<double> within(states.size());
    std::vector<CompensatedSum> sums(exits);
    for (Index state = 0; state < graph.states(); ++state) {
        if (const Index place = inside.member(state); place >= 0)
            within[place] = start[state];
        else if (start[state] > 0)
            sums[exit_of[state]].add(start[state]);
    }
    const Estimated visits = balancer.visits(region_of(inside, context.progress), within);
    double error = visits.relative;
    for (std::size_t place = 0; place < states.size(); ++place)
        graph.for_each_in_row(states[place], [&](Index to, double probability, Index) {
            if (inside.member(to) >= 0)
                return;
            // Visits beyond float64 give no probability, but no exit takes more than all.
            const double flow = visits.values[place] * probability;
            sums[exit_of[to]].add(std::min(flow, 1.0));
            error += visits.slack[place] * probability + std::max(flow - 1, 0.0);
        });
    std::vector<double> weights(exits);
    std::ranges::transform(sums, weights.begin(), &CompensatedSum::value);
    if (normalise(weights) == 0) {
        std::ranges::fill(weights, 1 / static_cast<double>(exits));
        error = infinity;
    }
    return balancer.finish(std::move(weights), 2 * error);
}

} // namespace markov
