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
/// Of the objective's size, and so near the limit of what its rounding lets one see.
constexpr double negligible_gain = 1e-13;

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

/// For each transition, the ratio of what pulls its logarithm up to what pulls it down. Multiplying
/// by any power of it goes uphill, and without the initial term the first power is the M-step.
std::vector<double> ascent_factors(Statistics &statistics, const Candidate &at) {
    const auto begun = statistics.initial();
    const auto states = std::ssize(begun);
    const Eigen::VectorXd potential = potentials(begun, at);
    const double sequences = std::reduce(begun.begin(), begun.end());
    std::vector<double> factors(states * states);
    for (Index from = 0; from < states; ++from) {
        const double *row = &at.rows[from * states];
        const auto counts = statistics.transitions().subspan(from * states, states);
        const double departures = std::reduce(counts.begin(), counts.end());
        const double mean = std::inner_product(row, row + states, potential.data(), 0.0);
        // It keeps the step finite where the sequences are too short to count any transitions.
        const double damping = sequences * at.stationary[from];
        for (Index to = 0; to < states; ++to) {
            const double slope = at.stationary[from] * (potential(to) - mean);
            const double factor = (counts[to] / row[to] + std::max(slope, 0.0) + damping) /
                                  (departures + std::max(-slope, 0.0) + damping);
            factors[from * states + to] = std::isfinite(factor) && factor > 0 ? factor : 1;
        }
    }
    return factors;
}

/// The first better candidate along the factors, or `at` if there is none.
Candidate step_uphill(Statistics &statistics, const Candidate &at, double least_probability) {
    std::vector<double> factors = ascent_factors(statistics, at);
    for (int halving = 0; halving < most_halvings; ++halving) {
        std::vector<double> rows = at.rows;
        std::ranges::transform(rows, factors, rows.begin(), std::multiplies());
        make_distributions(rows, std::ssize(at.stationary), least_probability);
        Candidate next = judge(statistics, std::move(rows));
        if (next.objective >= at.objective)
            return next;
        for (double &factor : factors)
            factor = std::sqrt(factor);
    }
    return at;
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
        other.objective > best.objective)
        best = std::move(other);
    for (int step = 0; step < most_steps; ++step) {
        const double before = best.objective;
        best = step_uphill(statistics, best, least_probability);
        if (!(best.objective - before > negligible_gain * (1 + std::abs(before))))
            break;
    }
    model.transitions = best.transitions;
    model.initial = best.stationary;
}

} // namespace markov
