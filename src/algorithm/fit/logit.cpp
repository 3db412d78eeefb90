// Let a step add u = d . z to the logit of each pair of states, staying included. Since
// -log y >= 1 - y, the objective gains at least the sum, over pairs and rows, of
//
//     n u - w (exp(u) - 1),
//
// where n is the expected transition and w = P(from) P(to | from, x). That bound separates by pair,
// and is zero at d = 0. Newton's direction for it is d = H^-1 g, with H = sum w z z' and
// g = sum (n - w) z. If no u along it exceeds m, then (exp(u) - 1 - u) / u^2 is at most its value
// at m, and the bound that follows peaks at log(1 + m) / m of the whole step.
//
// So the step needs no further pass and no line search. It becomes Newton's near the optimum, and
// without slopes it is Baum-Welch's.
#include "algorithm/fit/logit.hpp"

#include "base/softmax.hpp"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cfloat>

namespace markov {
namespace {

/// Of a pair's weight. It keeps H regular, and a larger H only weakens the bound.
constexpr double ridge = 1e-10;
/// Of its row's weight. A transition this rare falls no further, and so never underflows.
constexpr double negligible_share = 1e-12;
/// Below this m, the step would take a probability to zero.
constexpr double least_rise = -0.999;

/// The step of one pair's intercept and slopes, for standardised covariates. With fewer `terms`
/// than there are, the rest stay.
Eigen::VectorXd step_of(double count, const double *sums,
                        std::span<const Covariates::Summary> summaries, Index terms) {
    Eigen::MatrixXd curvature = Eigen::MatrixXd::Zero(terms, terms);
    Eigen::VectorXd gradient(terms);
    for (Index a = 0; a < terms; ++a) {
        for (Index b = 0; b <= a; ++b)
            curvature(a, b) = sums[std::ssize(summaries) + triangle(a) + b];
        gradient[a] = (a == 0 ? count : sums[a - 1]) - curvature(a, 0);
    }
    curvature.diagonal().array() += ridge * (count + curvature.trace());
    const Eigen::VectorXd direction = curvature.llt().solve(gradient);
    double rise = direction[0];
    for (Index a = 1; a < terms; ++a) {
        const Covariates::Summary &summary = summaries[a - 1];
        rise += direction[a] * summary.standardise(direction[a] > 0 ? summary.most : summary.least);
    }
    rise = std::max(rise, least_rise);
    return direction * (rise == 0 ? 1 : std::log1p(rise) / rise);
}

/// Turns logits into a distribution. Refuses if one that `before` held in full would lose digits.
bool exponentiate(std::span<double> logits, std::span<const double> before) {
    apply_softmax(logits);
    return std::ranges::equal(logits, before, [](double now, double then) {
        return now >= DBL_MIN || (then < DBL_MIN && (now > 0) == (then > 0));
    });
}

Variation recentred(const Variation &logit, const Covariates &covariates) {
    const Index states = logit.states();
    std::vector<Parameter> parameters = logit.parameters();
    std::vector<double> &centres = parameters[2].values;
    std::ranges::transform(covariates.summaries(), centres.begin(), &Covariates::Summary::mean);
    for (Index from = 0; from < states; ++from) {
        const auto row = std::span(parameters[0].values).subspan(from * states, states);
        logit.log_transitions(centres.data(), from, row);
        if (!exponentiate(row, logit.probabilities().subspan(from * states, states)))
            return logit;
    }
    return Variation(std::move(parameters));
}

/// The steps of the pairs that leave one state, as columns.
Eigen::MatrixXd steps_from(Index from, const Variation &logit, const Covariates &covariates,
                           Statistics &statistics, Index terms) {
    const Index states = logit.states();
    const auto counts = statistics.transitions().subspan(from * states, states);
    const double weight = Eigen::Map<const Eigen::VectorXd>(counts.data(), states).sum();
    Eigen::MatrixXd steps = Eigen::MatrixXd::Zero(terms, states);
    for (Index to = 0; to < states && weight >= least_usable_weight; ++to) {
        const double *sums =
            &statistics.variation()[(from * states + to) * logit.statistics_per_pair()];
        const double expected = sums[logit.covariates()];
        const bool rises = counts[to] > std::max(expected, DBL_MIN / ridge);
        if (rises || expected >= negligible_share * weight)
            steps.col(to) = step_of(counts[to], sums, covariates.summaries(), terms);
    }
    return steps;
}

} // namespace

std::shared_ptr<const Variation> improve_logit(const Variation &logit, const Covariates &covariates,
                                               Statistics &statistics, bool holds_slopes) {
    const Variation base = recentred(logit, covariates);
    const Index states = base.states();
    const Index terms = holds_slopes ? 1 : 1 + base.covariates();
    const auto summaries = covariates.summaries();
    std::vector<Parameter> parameters = base.parameters();
    std::vector<double> row(states);
    for (Index from = 0; from < states; ++from) {
        const Eigen::MatrixXd steps = steps_from(from, base, covariates, statistics, terms);
        for (Index to = 0; to < states; ++to) {
            row[to] = base.logarithms()[from * states + to] + steps(0, to);
            for (Index a = 1; a < terms; ++a)
                row[to] += steps(a, to) * summaries[a - 1].standardise(base.centres()[a - 1]);
        }
        if (!exponentiate(row, base.probabilities().subspan(from * states, states)))
            continue;
        std::ranges::copy(row, &parameters[0].values[from * states]);
        for (Index a = 1; a < terms; ++a)
            for (Index to = 0; to < states; ++to)
                if (row[to] > 0)
                    parameters[1].values[((a - 1) * states + from) * states + to] +=
                        (steps(a, to) - steps(a, from)) * summaries[a - 1].scale;
    }
    return std::make_shared<Variation>(std::move(parameters));
}

} // namespace markov
