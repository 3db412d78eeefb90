#include "algorithm/fit/stationary.hpp"

#include "algorithm/chain/eliminate.hpp"
#include "algorithm/fit/round.hpp"
#include "model/classes.hpp"

#include <Eigen/Core>
#include <Eigen/LU>

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

constexpr int most_steps = 50;
constexpr int most_halvings = 12;
/// Both of the objective's size. Its rounding blurs a gain below the second.
constexpr double negligible_gain = 1e-13;
constexpr double visible_gain = 1e-11;

struct Candidate {
    std::vector<double> rows;
    std::shared_ptr<const Transitions> transitions;
    std::vector<double> stationary;
    double objective = -infinity;
};

double expected_log(std::span<const double> counts, const std::vector<double> &probabilities) {
    double total = 0;
    for (std::size_t entry = 0; entry < counts.size(); ++entry)
        if (counts[entry] >= least_usable_weight)
            total += counts[entry] * std::log(probabilities[entry]);
    return total;
}

Candidate judge(Statistics &statistics, std::vector<double> rows) {
    Candidate candidate{{}, make_transitions(rows, std::ssize(statistics.initial())), {}};
    candidate.stationary = sole_stationary_distribution(*candidate.transitions);
    if (!candidate.stationary.empty())
        candidate.objective = expected_log(statistics.initial(), candidate.stationary) +
                              expected_log(statistics.transitions(), rows);
    candidate.rows = std::move(rows);
    return candidate;
}

/// The h for which the initial term's derivative by transition (i, j) is stationary[i] h[j]. It
/// solves (I - A + 1 stationary') h = initial counts / stationary.
Eigen::VectorXd potentials(std::span<const double> initial_counts, const Candidate &at) {
    const auto states = std::ssize(initial_counts);
    Eigen::MatrixXd system(states, states);
    Eigen::VectorXd ratios(states);
    for (Index from = 0; from < states; ++from) {
        double leaving = 0;
        for (Index to = 0; to < states; ++to) {
            const double probability = to == from ? 0 : at.rows[from * states + to];
            system(from, to) = at.stationary[to] - probability;
            leaving += probability;
        }
        system(from, from) += leaving;
        ratios(from) = at.stationary[from] > 0 ? initial_counts[from] / at.stationary[from] : 0;
    }
    return system.partialPivLu().solve(ratios);
}

/// Calls visit(entry, up, down) with what pulls each transition up and down: the objective's
/// derivative by its logarithm, as its row is renormalised, is the transition times up - down.
template <class Visit>
void visit_pulls(Statistics &statistics, const Candidate &at, const Visit &visit) {
    const auto begun = statistics.initial();
    const auto states = std::ssize(begun);
    const Eigen::VectorXd potential = potentials(begun, at);
    const double sequences = std::reduce(begun.begin(), begun.end());
    for (Index from = 0; from < states; ++from) {
        const double *row = &at.rows[from * states];
        const auto counts = statistics.transitions().subspan(from * states, states);
        const double departures = std::reduce(counts.begin(), counts.end());
        const double mean = std::inner_product(row, row + states, potential.data(), 0.0);
        // It keeps the step finite where the sequences are too short to count any transitions.
        const double damping = sequences * at.stationary[from];
        for (Index to = 0; to < states; ++to) {
            const double slope = at.stationary[from] * (potential(to) - mean);
            if (row[to] > 0)
                visit(from * states + to, counts[to] / row[to] + std::max(slope, 0.0) + damping,
                      departures + std::max(-slope, 0.0) + damping);
        }
    }
}

/// For each transition, the ratio of its pulls. Multiplying by any power of it goes uphill, and
/// without the initial term the first power is the M-step.
std::vector<double> ascent_factors(Statistics &statistics, const Candidate &at) {
    std::vector<double> factors(at.rows.size(), 1);
    visit_pulls(statistics, at, [&](Index entry, double up, double down) {
        if (const double factor = up / down; std::isfinite(factor) && factor > 0)
            factors[entry] = factor;
    });
    return factors;
}

/// A small gain comes from the slopes at both ends, or else rounding would choose the steps.
double gain_between(Statistics &statistics, const Candidate &from, const Candidate &to) {
    const double difference = to.objective - from.objective;
    if (!(std::abs(difference) < visible_gain * (1 + std::abs(from.objective))))
        return difference;
    double gain = 0;
    for (const Candidate *end : {&from, &to})
        visit_pulls(statistics, *end, [&](Index entry, double up, double down) {
            const double before = from.rows[entry];
            const double after = to.rows[entry];
            gain += end->rows[entry] * (up - down) * ((after - before) / (after + before));
        });
    return std::isfinite(gain) ? gain : difference;
}

/// Moves to the first better candidate along the factors, if there is one. Returns the gain.
double step_uphill(Statistics &statistics, Candidate &at, double least_probability) {
    std::vector<double> factors = ascent_factors(statistics, at);
    for (int halving = 0; halving < most_halvings; ++halving) {
        std::vector<double> rows = at.rows;
        std::ranges::transform(rows, factors, rows.begin(), std::multiplies());
        make_distributions(rows, std::ssize(at.stationary), least_probability);
        Candidate next = judge(statistics, std::move(rows));
        if (const double gain = gain_between(statistics, at, next); gain >= 0) {
            at = std::move(next);
            return gain;
        }
        for (double &factor : factors)
            factor = std::sqrt(factor);
    }
    return 0;
}

} // namespace

std::vector<double> sole_stationary_distribution(const Transitions &transitions) {
    const Classes classes(transitions);
    if (classes.closed_count() > 1)
        return {};
    const auto members = classes.members(0);
    // Elimination reports its own fraction done, which is not the fit's. Every processor has the
    // baseline, so the bits do not depend on one that the engine was told to avoid.
    Progress unheard;
    ThreadPool this_thread(1);
    const std::vector<double> within =
        eliminate_for_stationary({"baseline", this_thread, unheard}, transitions, members, {})
            .value();
    std::vector<double> distribution(transitions.states());
    for (Index member = 0; member < std::ssize(members); ++member)
        distribution[members[member]] = within[member];
    return distribution;
}

void maximise_stationary(Statistics &statistics, std::vector<double> unconstrained,
                         double least_probability, Hmm &model) {
    Candidate best = judge(statistics, model.transitions->read_all());
    if (Candidate other = judge(statistics, std::move(unconstrained));
        gain_between(statistics, best, other) > 0)
        best = std::move(other);
    for (int step = 0; step < most_steps; ++step) {
        const double least_gain = negligible_gain * (1 + std::abs(best.objective));
        if (!(step_uphill(statistics, best, least_probability) > least_gain))
            break;
    }
    model.transitions = best.transitions;
    model.initial = best.stationary;
}

} // namespace markov
