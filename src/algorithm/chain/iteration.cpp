// The back end only proposes corrections. Each is judged by its flow, which the host measures to
// the last digit, so the back end's rounding cannot pass for convergence.
#include "algorithm/chain/iteration.hpp"

#include "algorithm/chain/flow.hpp"
#include "algorithm/chain/krylov.hpp"
#include "algorithm/chain/weights.hpp"
#include "base/random.hpp"

#include <algorithm>

namespace markov {
namespace {

/// The most that one solve is asked to shrink its residual by.
constexpr double deepest_reduction = 1e-10;

class Iteration {
public:
    Iteration(const Context &context, const Resident<Transitions> &chain, const Reach &reach,
              Index most_products)
        : context_(context), chain_(chain), reach_(reach), states_(chain.value.states()),
          most_products_(most_products) {
        context_.precision = Precision::float64;
        for (const CommunicatingClass &group : reach.closed) {
            recurrent_.insert(recurrent_.end(), group.states.begin(), group.states.end());
            periods_.insert(group.period);
        }
    }

    Iterated run(std::span<const double> start, double tolerance) {
        const double weight_error = weigh_classes(start, tolerance / 4);
        std::vector<double> x(start.begin(), start.end());
        fit_to_weights(x);
        // The first correction comes before the probes, which may use up the products.
        Flow flow = flow_of(x);
        correct(x, flow, 0, products_left() / 2);
        const double condition = estimate_condition();
        if (condition == infinity)
            return {x, infinity, products_, trace_};

        const auto estimate = [&] {
            return weight_error + condition * (l1_norm(flow.net) + flow.rounding);
        };
        while (estimate() > tolerance &&
               correct(x, flow, tolerance / condition / 4, products_left())) {
        }
        return {x, estimate(), products_, trace_};
    }

private:
    Index products_left() const { return most_products_ - products_; }

    Flow flow_of(std::span<const double> weights) const {
        return measure_flow(chain_.value, weights, context_.pool, context_.progress);
    }

    /// Solves y (I - P) = b within `states`, for each row of `b`.
    KrylovSolution solve(const std::vector<Index> &states, std::set<Index> periods,
                         std::vector<double> b, double target, Index most_products) {
        std::vector<double> mask(states_);
        for (const Index state : states)
            mask[state] = 1;
        const auto confine = [&](std::span<double> rows) {
            for (Index first = 0; first < std::ssize(rows); first += states_)
                for (Index state = 0; state < states_; ++state)
                    rows[first + state] *= mask[state];
        };
        const auto multiply = [&](std::span<double> rows) {
            trace_ = context_.backend.multiply(context_, chain_.value, chain_.copies, rows, 1);
            confine(rows);
            context_.progress.advance_to(static_cast<double>(++products_) /
                                         static_cast<double>(most_products_));
            context_.progress.poll();
        };
        confine(b);
        return solve_by_krylov({multiply, std::move(periods), std::move(b), target, most_products});
    }

    /// Finds the probability of ending in each closed class, from the expected visits to the
    /// transient states. Returns a bound on its L1 error: twice the mass not accounted for.
    double weigh_classes(std::span<const double> start, double tolerance) {
        if (reach_.closed.size() == 1) {
            weights_ = {1};
            return 0;
        }
        std::vector<double> mass(start.begin(), start.end());
        const auto stranded = [&] {
            double total = 0;
            for (const Index state : reach_.transient)
                total += std::abs(mass[state]);
            return total;
        };
        double rounding = 0;
        for (double before = infinity; stranded() > tolerance / 4 && stranded() < before / 2;) {
            before = stranded();
            const double target = std::max(tolerance / 8, before * deepest_reduction);
            const Flow flow =
                flow_of(solve(reach_.transient, {}, mass, target, products_left() / 2).y);
            std::ranges::transform(mass, flow.net, mass.begin(), std::plus());
            rounding += flow.rounding;
        }
        weights_ = class_totals(reach_, mass);
        for (double &weight : weights_)
            weight = std::max(weight, 0.0);
        if (normalise(weights_) == 0)
            std::ranges::fill(weights_, 1 / static_cast<double>(weights_.size()));
        return 2 * (stranded() + rounding);
    }

    /// Makes x a distribution that gives each closed class its weight, and other states nothing.
    void fit_to_weights(std::vector<double> &x) const {
        for (double &value : x)
            value = std::max(value, 0.0);
        const auto totals = class_totals(reach_, x);
        std::vector<double> fitted(states_);
        for (std::size_t index = 0; index < totals.size(); ++index) {
            const auto &states = reach_.closed[index].states;
            const double even = 1 / static_cast<double>(states.size());
            for (const Index state : states)
                fitted[state] =
                    weights_[index] * (totals[index] > 0 ? x[state] / totals[index] : even);
        }
        x = std::move(fitted);
    }

    /// Makes `values` sum to zero in each closed class, without which there is no solution.
    void centre(std::span<double> values) const {
        const auto totals = class_totals(reach_, values);
        for (std::size_t index = 0; index < totals.size(); ++index) {
            const auto &states = reach_.closed[index].states;
            for (const Index state : states)
                values[state] -= totals[index] / static_cast<double>(states.size());
        }
    }

    /// Moves x towards a net flow of `target`. Returns whether the flow fell by half.
    bool correct(std::vector<double> &x, Flow &flow, double target, Index most_products) {
        const double before = l1_norm(flow.net);
        target = std::max({target, before * deepest_reduction, flow.rounding / 8});
        if (before <= target)
            return false;
        centre(flow.net);
        const auto y = solve(recurrent_, periods_, flow.net, target, most_products).y;
        std::ranges::transform(x, y, x.begin(), std::plus());
        fit_to_weights(x);
        flow = flow_of(x);
        return l1_norm(flow.net) < before / 2;
    }

    /// The error of x is its net flow times Z, the group inverse of I - P. For g of independent
    /// standard normals, |g Z| is on average at least 0.8 of the largest L1 norm of a row of Z.
    /// Every slow mode has a share of g near 1 or more, however little of it the start shows, so
    /// the solve either measures that mode or fails; and then there is no estimate.
    double estimate_condition() {
        constexpr Index probes = 4;
        constexpr double most_unexplained = 1e-3;
        constexpr double margin = 4;
        std::vector<double> g(probes * states_);
        Random random(0, Purpose::probe, 1);
        std::ranges::generate(g, [&] { return random.normal(); });
        for (Index probe = 0; probe < probes; ++probe)
            centre(std::span(g).subspan(probe * states_, states_));
        const auto solution =
            solve(recurrent_, periods_, std::move(g), most_unexplained, products_left());
        return solution.met_target ? margin * l1_norm(solution.y) / probes : infinity;
    }

    Context context_;
    const Resident<Transitions> &chain_;
    const Reach &reach_;
    Index states_;
    Index most_products_;
    std::vector<Index> recurrent_;
    std::set<Index> periods_;
    std::vector<double> weights_;
    Index products_ = 0;
    Trace trace_;
};

} // namespace

Iterated long_run_by_iteration(const Context &context, const Resident<Transitions> &chain,
                               const Reach &reach, std::span<const double> start, double tolerance,
                               Index most_products) {
    return Iteration(context, chain, reach, most_products).run(start, tolerance);
}

} // namespace markov
