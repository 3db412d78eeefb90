// Plain steps come first, since they run wholly on the back end and suit a chain that mixes fast.
// Where they stall, aggregation joins in. All distances are the largest logarithm of a ratio: a
// state that seems negligible may be the only way into half of the weight.
#include "algorithm/chain/iteration.hpp"

#include "algorithm/chain/anderson.hpp"
#include "algorithm/chain/multilevel.hpp"
#include "base/random.hpp"

namespace markov {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();
/// What rounding alone moves weights by in a cycle: at least, and on large chains.
constexpr double least_noise = 4 * epsilon;
constexpr double most_noise = 1e-12;
/// The most that a probe changes a weight by, relatively.
constexpr double disturbance = 0.25;
/// The share of its typical size in one mode that a disturbance must shrink to.
constexpr double forgotten_share = 1e-4;
constexpr double margin = 4;
/// Flows from here up owe nothing to least_weight.
constexpr double least_sound_flow = 1e-240;

double distance(std::span<const double> a, std::span<const double> b) {
    double ratio = 1;
    for (std::size_t state = 0; state < a.size(); ++state)
        ratio = std::max(ratio, std::max(a[state], b[state]) / std::min(a[state], b[state]));
    return std::log(ratio);
}

class Iteration {
public:
    Iteration(const Context &context, const Resident<Transitions> &chain, Index most_products)
        : progress_(context.progress), chain_(chain.value), multilevel_(context, chain),
          most_products_(most_products), states_(static_cast<double>(chain_.states())),
          forgotten_(forgotten_share * disturbance / std::sqrt(states_)) {}

    Balanced run(double tolerance) {
        Balanced best{std::vector<double>(chain_.states(), 1 / states_)};
        for (const bool aggregates : {false, true}) {
            aggregates_ = aggregates;
            refine(best, tolerance);
            if (best.relative_error <= tolerance)
                break;
        }
        if (best.relative_error < infinity)
            allow_for_rounding(best);
        best.products = multilevel_.products();
        best.trace = multilevel_.trace();
        return best;
    }

private:
    struct Settled {
        std::vector<double> weights;
        /// How far the cycle that gave them moved.
        double step = infinity;
        /// The most by which the distance from a given point exceeded the step, as a factor.
        double magnification = 1;
    };

    /// Keeps one product for allow_for_rounding().
    bool can_cycle() const {
        return multilevel_.products() + Multilevel::cycle_products < most_products_;
    }

    /// The cycles in which the step must halve.
    Index patience(double step) const { return !aggregates_ ? 3 : step < most_noise ? 8 : 100; }

    void cycle(std::vector<double> &weights) {
        if (aggregates_ && (grouped_at_.empty() || distance(weights, grouped_at_) > 1)) {
            multilevel_.regroup();
            grouped_at_ = weights;
            anderson_ = {};
        }
        multilevel_.cycle(weights, aggregates_);
        progress_.advance_to(static_cast<double>(multilevel_.products()) /
                             static_cast<double>(most_products_));
    }

    /// Cycles until the step is down to `target` or stops falling. `centre` may be empty.
    Settled settle(std::vector<double> point, double target, std::span<const double> centre) {
        Settled best{point};
        anderson_ = {};
        double mark = infinity;
        for (Index idle = 0; best.step > target && idle < patience(best.step) && can_cycle();) {
            std::vector<double> image = point;
            cycle(image);
            const double step = distance(point, image);
            best.magnification =
                std::max(best.magnification, distance(centre, point) / (step + least_noise));
            if (step < best.step) {
                best.weights = image;
                best.step = step;
            }
            ++idle;
            if (step < mark / 2) {
                mark = step;
                idle = 0;
            }
            if (step > 1)
                anderson_ = {};
            anderson_.advance(point, image);
            normalise_above_zero(point);
        }
        return best;
    }

    /// A small step does not prove arrival: a mode that the cycle hardly moves may be far out. But
    /// a random disturbance has a share near 1 / sqrt(states) in every mode. So a run from the
    /// disturbed weights comes back only if the cycle moves them all, and on its way it shows how
    /// far a point can be from the answer for a given step.
    void refine(Balanced &best, double tolerance) {
        const double aim = std::min(tolerance, forgotten_);
        double target = std::max(aim / 100, least_noise);
        Settled settled = settle(best.weights, target, {});
        if (best.relative_error == infinity)
            best.weights = settled.weights;
        if (settled.step > (aggregates_ ? forgotten_ : std::max(aim, most_noise)))
            return;
        for (double before = infinity; can_cycle();) {
            Settled again = settle(disturbed(settled.weights), target, settled.weights);
            const double gap = distance(again.weights, settled.weights);
            const double error = margin * (gap + again.magnification * (again.step + least_noise));
            if (gap <= forgotten_ && error < best.relative_error) {
                best.weights = again.weights;
                best.relative_error = error;
            }
            if (best.relative_error <= tolerance || !(error < before / 2) ||
                again.step > std::max(target, most_noise))
                return;
            before = error;
            target = std::max(std::min(target, again.step) * aim / error / 4, least_noise);
            settled = settle(std::move(again.weights), target, {});
        }
    }

    std::vector<double> disturbed(std::vector<double> weights) {
        Random random(0, Purpose::probe, ++probes_);
        for (double &weight : weights)
            weight *= 1 + disturbance * (2 * random.uniform() - 1);
        normalise_above_zero(weights);
        return weights;
    }

    /// Adds what every run has in common. Rounding builds up along the shortest paths from the
    /// heaviest state. Where those cross a flow that underflows, what lies beyond is unknown, and
    /// must be faint. And a cycle's fixed point must be that of a plain step too.
    void allow_for_rounding(Balanced &found) {
        const std::vector<double> &weights = found.weights;
        std::vector<std::int32_t> depths(weights.size(), -1);
        std::vector<Index> queue{std::ranges::max_element(weights) - weights.begin()};
        depths[queue.front()] = 0;
        for (std::size_t next = 0; next < queue.size() && queue.size() < weights.size(); ++next) {
            const Index from = queue[next];
            chain_.for_each_in_row(from, [&](Index to, double probability, Index) {
                if (depths[to] < 0 && weights[from] * probability >= least_sound_flow) {
                    depths[to] = depths[from] + 1;
                    queue.push_back(to);
                }
            });
        }
        const std::vector<double> stepped = multilevel_.step(weights);
        double imbalance = 0;
        for (std::size_t state = 0; state < weights.size(); ++state) {
            if (depths[state] >= 0)
                imbalance = std::max(imbalance, std::abs(stepped[state] / weights[state] - 1));
            else if (weights[state] <= faint_weight)
                found.faint.push_back(static_cast<Index>(state));
            else
                imbalance = infinity;
        }
        found.relative_error += imbalance + epsilon * (depths[queue.back()] + std::sqrt(states_));
        if (imbalance > forgotten_)
            found.relative_error = infinity;
    }

    Progress &progress_;
    const Transitions &chain_;
    Multilevel multilevel_;
    Anderson anderson_;
    Index most_products_;
    double states_;
    double forgotten_;
    bool aggregates_ = false;
    std::vector<double> grouped_at_;
    Index probes_ = 0;
};

} // namespace

Balanced balance(const Context &context, const Resident<Transitions> &chain, double tolerance,
                 Index most_products) {
    return Iteration(context, chain, most_products).run(tolerance);
}

} // namespace markov
