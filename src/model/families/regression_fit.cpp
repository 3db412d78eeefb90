// A regression's statistics and M-step. The statistics hold the residuals in place of the response,
// so a round solves for a small change to each line, and a close fit cancels nothing.
#include "model/families/covariance.hpp"
#include "model/families/regression.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace markov {
namespace {

/// A term that varies by less than this share of its squares is constant, but for rounding.
constexpr double least_variation = 1e-12;
/// Sums of squares may lose two digits before they are gathered again.
constexpr double least_remainder = 0.01;

/// One state's statistics, about their own means.
struct Scatter {
    Scatter(std::span<const double> statistics, Index terms)
        : side(terms), weight(statistics[0]), shifts(terms), squares(terms), matrix(terms * terms) {
        const double *sums = &statistics[1];
        const double *product = sums + side;
        for (Index a = 0; a < side; ++a) {
            shifts[a] = sums[a] / weight;
            for (Index b = 0; b <= a; ++b)
                matrix[a * side + b] = matrix[b * side + a] = *product++ - shifts[a] * sums[b];
            squares[a] = product[-1];
        }
    }

    double variation(Index term) const { return matrix[term * (side + 1)]; }
    bool varies(Index term) const { return variation(term) > least_variation * squares[term]; }

    double row_times(Index row, const std::vector<double> &factors) const {
        return std::inner_product(factors.begin(), factors.end(), &matrix[row * side], 0.0);
    }

    /// The sum of squares of the terms, combined by `factors`.
    double squares_of(const std::vector<double> &factors) const {
        double total = 0;
        for (Index term = 0; term < side; ++term)
            total += factors[term] * row_times(term, factors);
        return std::max(total, 0.0);
    }

    Index side;
    double weight;
    /// The means, less the pivots.
    std::vector<double> shifts;
    /// About the pivots.
    std::vector<double> squares;
    std::vector<double> matrix;
};

struct Step {
    /// For each term.
    std::vector<double> changes;
    /// Whether the data left some of them open.
    bool is_singular = false;
};

/// The change to the factors of the `free` terms that minimises Scatter::squares_of(). A term that
/// is constant does not move, and a ridge holds back those that depend on each other.
Step least_squares(const Scatter &scatter, const std::vector<double> &factors,
                   std::vector<Index> free) {
    Step step{std::vector<double>(scatter.side)};
    step.is_singular = std::erase_if(free, [&](Index term) { return !scatter.varies(term); }) > 0;
    const auto count = std::ssize(free);
    if (count == 0)
        return step;
    std::vector<double> matrix;
    std::vector<double> slopes;
    for (const Index a : free) {
        slopes.push_back(scatter.row_times(a, factors));
        for (const Index b : free)
            matrix.push_back(scatter.matrix[a * scatter.side + b]);
    }
    step.is_singular = add_ridge_if_singular(matrix, count) || step.is_singular;
    std::vector<Index> all(count);
    std::iota(all.begin(), all.end(), 0);
    const auto factorised = marginalise(matrix, count, all);
    for (Index a = 0; a < count && factorised; ++a) {
        const double *row = &factorised->whitening[a * count];
        const double whitened = std::inner_product(slopes.begin(), slopes.end(), row, 0.0);
        for (Index b = 0; b <= a; ++b)
            step.changes[free[b]] -= row[b] * whitened;
    }
    return step;
}

/// Fills in how far each entry of a line may move for one deviation of the noise.
void note_spreads(const Scatter &scatter, const std::vector<double> &means,
                  std::span<double> spreads) {
    spreads[0] = 1;
    for (Index term = 1; term < scatter.side; ++term)
        if (scatter.varies(term)) {
            spreads[term] = std::sqrt(scatter.weight / scatter.variation(term));
            spreads[0] = std::hypot(spreads[0], means[term] * spreads[term]);
        }
}

} // namespace

Regression::Origin Regression::origin_of(Index state, std::span<const double> means,
                                         const Pivots &pivots) const {
    Origin origin{{line(state).begin(), line(state).end()}, {means.begin(), means.end()}};
    if (pivots.empty())
        return origin;
    const double *offsets = &pivots[2 * state * terms_];
    origin.line[0] += offsets[0];
    for (Index term = 1; term < terms_; ++term) {
        origin.line[0] -= offsets[term] * means[term];
        origin.line[term] += offsets[term];
        origin.centres[term] += offsets[terms_ + term];
    }
    return origin;
}

void Regression::accumulate(const Data &data, Index row, std::span<const double> weights,
                            const Pivots &pivots, std::span<double> statistics) const {
    const auto terms = terms_of(data, row);
    if (terms.empty())
        return;
    const auto means = means_of_terms(data);
    std::vector<double> deviations(terms_);
    for (Index state = 0; state < states(); ++state) {
        if (weights[state] == 0)
            continue;
        const Origin origin = origin_of(state, means, pivots);
        std::ranges::transform(terms, origin.centres, deviations.begin(), std::minus());
        deviations[0] =
            static_cast<double>(terms[0] - value_of_line(origin.line, std::span(terms).subspan(1)));
        double *sum = &statistics[state * statistics_per_state()];
        double *product = sum + 1 + terms_;
        sum[0] += weights[state];
        for (Index a = 0; a < terms_; ++a) {
            sum[1 + a] += weights[state] * deviations[a];
            for (Index b = 0; b <= a; ++b)
                *product++ += weights[state] * deviations[a] * deviations[b];
        }
    }
}

Pivots Regression::better_pivots(std::span<const double> statistics, const Pivots &pivots) const {
    Pivots moved = pivots;
    moved.resize(2 * states() * terms_);
    std::vector<Index> slopes(terms_ - 1);
    std::iota(slopes.begin(), slopes.end(), 1);
    bool cancels = false;
    for (Index state = 0; state < states(); ++state) {
        const auto own = statistics.subspan(state * statistics_per_state());
        if (own[0] < least_usable_weight)
            continue;
        const Scatter scatter(own, terms_);
        std::vector<double> residual(terms_);
        residual[0] = 1;
        std::vector<double> factors = least_squares(scatter, residual, slopes).changes;
        factors[0] = 1;
        cancels = cancels || scatter.squares_of(factors) < least_remainder * scatter.squares[0];
        double *offsets = &moved[2 * state * terms_];
        offsets[0] += scatter.shifts[0];
        for (const Index term : slopes) {
            cancels = cancels || scatter.variation(term) < least_remainder * scatter.squares[term];
            offsets[terms_ + term] += scatter.shifts[term];
            offsets[term] -= factors[term];
            offsets[0] += factors[term] * offsets[terms_ + term];
        }
    }
    return cancels ? moved : Pivots();
}

EmissionUpdate Regression::maximise(const Data &data, std::span<const double> statistics,
                                    const Pivots &pivots, const UpdateRules &rules) const {
    std::vector<Index> free;
    for (Index term = 1; term < terms_; ++term)
        if (!rules.fixed.contains(parameter_of(term)))
            free.push_back(term);
    const bool holds_intercept = rules.fixed.contains(parameter_of(0));
    const auto data_means = means_of_terms(data);
    std::vector<double> lines = lines_;
    std::vector<double> spreads = spreads_;
    std::vector<double> of_noise(states() * noise_->statistics_per_state());
    Index singular_states = 0;
    for (Index state = 0; state < states(); ++state) {
        const auto own = statistics.subspan(state * statistics_per_state());
        if (own[0] < least_usable_weight)
            continue;
        Scatter scatter(own, terms_);
        const Origin origin = origin_of(state, data_means, pivots);
        const auto next = std::span(lines).subspan(state * terms_, terms_);
        // These combine the terms, and their means, into the residuals of the state's own line.
        std::vector<double> factors(terms_);
        std::vector<double> means(terms_);
        std::ranges::transform(origin.line, next, factors.begin(), std::minus());
        std::ranges::transform(origin.centres, scatter.shifts, means.begin(), std::plus());
        means[0] = scatter.shifts[0] + std::exchange(factors[0], 1);
        note_spreads(scatter, means, std::span(spreads).subspan(state * terms_, terms_));
        for (Index entry = 0; entry < terms_ * terms_ && holds_intercept; ++entry)
            scatter.matrix[entry] += scatter.weight * means[entry / terms_] * means[entry % terms_];

        const Step step = least_squares(scatter, factors, free);
        singular_states += step.is_singular ? 1 : 0;
        for (const Index term : free) {
            // The intercept must make up for the slope as it is rounded.
            next[term] -= step.changes[term];
            factors[term] = origin.line[term] - next[term];
        }
        if (!holds_intercept)
            next[0] += std::inner_product(factors.begin(), factors.end(), means.begin(), 0.0);
        of_noise[3 * state] = scatter.weight;
        of_noise[3 * state + 2] = scatter.squares_of(factors);
    }
    EmissionUpdate update = noise_->maximise(data, of_noise, {}, rules);
    update.ridged_states = singular_states;
    update.emission = std::make_shared<Regression>(std::move(lines), regressors(), update.emission,
                                                   std::move(spreads));
    return update;
}

} // namespace markov
