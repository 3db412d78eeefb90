#include "model/variation.hpp"

#include "base/special.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace markov {
namespace {

/// A covariate may add no more than this to a logit, so that sums and differences stay finite.
constexpr double largest_term = 1e300;

Parameter read_slopes(const ArrayView &given, Index states) {
    const Index covariates = given.size() / (states * states);
    if (covariates < 1 || covariates > most_covariates)
        reject(given.name(), " has shape ", shape_text(given.shape()), ", but must have a ", states,
               " x ", states, " matrix for each of 1 to ", most_covariates, " covariates");
    Parameter slopes = read_parameter(given, {covariates, states, states});
    for (Index row = 0; row < covariates * states; ++row, --slopes.degrees_of_freedom)
        if (const Index stay = row * states + row % states; slopes.values[stay] != 0)
            reject(given.place(stay), " is ", slopes.values[stay],
                   ", but must be 0: staying is the reference category");
    return slopes;
}

Parameter read_centres(const std::optional<ArrayView> &given, Index covariates) {
    Parameter centres =
        given ? read_parameter(*given, {covariates})
              : Parameter{std::string(centres_name), {covariates}, std::vector<double>(covariates)};
    centres.degrees_of_freedom = 0;
    centres.is_shared = true;
    return centres;
}

void require_few_states(Index states) {
    if (states > most_varying_states)
        fail(MARKOV_ERROR_UNSUPPORTED, "time-varying transitions allow at most ",
             most_varying_states, " states, and there are ", states);
}

} // namespace

Variation::Variation(std::vector<Parameter> parameters)
    : parameters_(std::move(parameters)), logarithms_(parameters_[0].values) {
    for (double &value : logarithms_)
        value = std::log(value);
}

std::shared_ptr<const Transitions> Variation::typical() const {
    std::vector<double> sums(states() * states());
    for (std::size_t entry = 0; entry < probabilities().size(); ++entry)
        sums[entry % sums.size()] += probabilities()[entry];
    return std::make_shared<Transitions>(
        ArrayView(sums.data(), MARKOV_FLOAT64, {states(), states()}, "transitions"),
        Transitions::Reading{.normalise = true});
}

std::shared_ptr<const Variation> Variation::resting_at(std::span<const double> matrix) const {
    std::vector<Parameter> resting = parameters_;
    for (std::size_t entry = 0; entry < probabilities().size(); ++entry)
        resting[0].values[entry] = matrix[entry % matrix.size()];
    if (is_logit())
        std::ranges::fill(resting[1].values, 0);
    return std::make_shared<Variation>(std::move(resting));
}

void Variation::check(const Covariates &given) const {
    if (given.columns() != covariates())
        reject("the model's time-varying transitions need covariates with ", covariates(),
               covariates() == 1 ? " column" : " columns", ", but ",
               given.empty() ? "none were given" : text("they have ", given.columns()));
    if (!is_logit()) {
        const auto is_bad = [this](Index, double value) {
            return value < 0 || value >= static_cast<double>(matrices()) ||
                   value != std::rint(value);
        };
        const Covariates::Summary &range = given.summaries()[0];
        if (!given.is_integral() || is_bad(0, range.least) || is_bad(0, range.most))
            given.require_none(
                is_bad, text("must choose a matrix of transitions, from 0 to ", matrices() - 1));
        return;
    }
    const Index pairs = states() * states();
    for (Index column = 0; column < covariates(); ++column) {
        double steepest = 0;
        for (const double slope : slopes().subspan(column * pairs, pairs))
            steepest = std::max(steepest, std::abs(slope));
        const auto is_bad = [&](Index at, double value) {
            return at == column && !(steepest * std::abs(value - centres()[at]) <= largest_term);
        };
        const Covariates::Summary &range = given.summaries()[column];
        if (is_bad(column, range.least) || is_bad(column, range.most))
            given.require_none(is_bad, text("its product with ", slopes_name, " overflows"));
    }
}

void Variation::log_transitions(const double *inputs, Index from, std::span<double> result) const {
    const Index matrix = is_logit() ? 0 : static_cast<Index>(inputs[0]);
    std::copy_n(&logarithms_[(matrix * states() + from) * states()], states(), result.begin());
    if (!is_logit())
        return;
    for (Index column = 0; column < covariates(); ++column)
        for (Index to = 0; to < states(); ++to)
            result[to] += slopes()[(column * states() + from) * states() + to] *
                          (inputs[column] - centres()[column]);
    // The largest comes off first: in one number, a huge one would round the rest of the total
    // away.
    const double largest = std::ranges::max(result);
    for (double &value : result)
        value -= largest;
    const double total = log_sum_exp(result);
    for (double &value : result)
        value -= total;
}

void Variation::accumulate(const Covariates &given, Index row, std::span<const double> counts,
                           std::span<double> statistics) const {
    const double *inputs = given.row(row);
    if (!is_logit()) {
        const auto chosen = statistics.subspan(static_cast<Index>(inputs[0]) * counts.size());
        std::ranges::transform(counts, chosen, chosen.begin(), std::plus());
        return;
    }
    std::vector<double> terms{1};
    for (const Covariates::Summary &summary : given.summaries())
        terms.push_back(summary.standardise(inputs[terms.size() - 1]));
    std::vector<double> leaving(states());
    auto sum = statistics.begin();
    for (Index from = 0; from < states(); ++from) {
        const auto moves = counts.subspan(from * states(), states());
        const double weight = std::reduce(moves.begin(), moves.end());
        log_transitions(inputs, from, leaving);
        for (Index to = 0; to < states(); ++to) {
            for (std::size_t a = 1; a < terms.size(); ++a)
                *sum++ += moves[to] * terms[a];
            for (std::size_t a = 0; a < terms.size(); ++a)
                for (std::size_t b = 0; b <= a; ++b)
                    *sum++ += weight * std::exp(leaving[to]) * terms[a] * terms[b];
        }
    }
}

std::shared_ptr<const Variation> take_variation(GivenParameters &given, bool normalise) {
    const auto slopes = given.take_if_given(slopes_name);
    const auto matrices = given.take_if_given("transitions");
    if (!slopes && (!matrices || matrices->rank() != 3)) {
        if (matrices)
            given.add(*matrices);
        return nullptr;
    }
    if (!matrices || (slopes && matrices->rank() > 2))
        reject(slopes_name, " needs one dense matrix in \"transitions\"");
    const Index states = matrices->rank() == 3 ? matrices->columns() : matrices->rows();
    if (matrices->size() == 0)
        reject("transitions has shape ", shape_text(matrices->shape()), ", but must not be empty");
    require_few_states(states);
    const Shape shape = slopes ? Shape{states, states} : Shape{matrices->rows(), states, states};
    std::vector parameters{read_distributions(*matrices, shape, normalise)};
    if (slopes) {
        parameters.push_back(read_slopes(*slopes, states));
        parameters.push_back(
            read_centres(given.take_if_given(centres_name), parameters.back().shape[0]));
    }
    return std::make_shared<Variation>(std::move(parameters));
}

std::shared_ptr<const Variation> neutral_variation(Index states, Index matrices,
                                                   const Covariates &covariates) {
    require_few_states(states);
    const std::vector<double> ones(std::max<Index>(matrices, 1) * states * states, 1);
    const std::vector<double> zeros(covariates.columns() * states * states);
    std::vector<double> means;
    for (const Covariates::Summary &summary : covariates.summaries())
        means.push_back(summary.mean);
    GivenParameters given;
    if (matrices > 0) {
        given.add({ones.data(), MARKOV_FLOAT64, {matrices, states, states}, "transitions"});
    } else {
        given.add({ones.data(), MARKOV_FLOAT64, {states, states}, "transitions"});
        given.add({zeros.data(), MARKOV_FLOAT64, {std::ssize(means), states, states}, slopes_name});
        given.add({means.data(), MARKOV_FLOAT64, {std::ssize(means)}, centres_name});
    }
    return take_variation(given, true);
}

} // namespace markov
