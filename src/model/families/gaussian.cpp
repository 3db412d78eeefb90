#include "model/families/gaussian.hpp"

#include "base/tails.hpp"

#include <algorithm>
#include <numbers>

namespace markov {
namespace {

constexpr std::array<std::string_view, 4> covariance_names{"full", "diag", "spherical", "tied"};
constexpr double relative_variance_floor = 1e-12;
constexpr double least_span = 1e-150;
/// In a search. One such matrix takes 512 MiB.
constexpr Index most_correlated_columns = 8192;

/// The column's variance; for a constant column, something in its units.
double variance_scale(const Data &data, Index column) {
    const double variance = data.moments().variances[column];
    const double mean = data.moments().means[column];
    const double scale = variance > 0 ? variance : mean * mean;
    if (!std::isfinite(scale) || std::isnan(variance))
        reject("column ", column, " of the observations is too large for its variance to be held");
    if (scale * relative_variance_floor >= std::numeric_limits<double>::min())
        return scale;
    // The squares of the very least differences are 0.
    const double span = data.range().most - data.range().least;
    if (variance > 0 || (span > 0 && span < least_span))
        reject("column ", column, " of the observations is too small for its variance to be held");
    return 1;
}

std::shared_ptr<const Emission> create_gaussian(const EmissionForm &form, GivenParameters &given,
                                                bool) {
    const Covariance kind = parse_covariance(form.covariance);
    const ArrayView given_means = given.take("means");
    const Index columns = columns_per_state(given_means, form.states);
    const Parameter means = read_parameter(given_means, {form.states, columns});
    Parameter covariances =
        read_parameter(given.take("covariances"), covariance_shape(kind, form.states, columns));
    covariances.is_shared = kind == Covariance::tied;
    return make_gaussian(kind, means, std::move(covariances));
}

std::shared_ptr<const Emission> neutral_gaussian(const EmissionForm &form, const Data &data) {
    check_finite(data);
    const Covariance kind = parse_covariance(form.covariance);
    const Index columns = data.columns();
    if (holds_matrices(kind) && columns > most_correlated_columns)
        reject("observations has ", columns, " columns, but the limit for a full or tied ",
               "covariance is ", most_correlated_columns, "; diag and spherical have none");
    const Index side = holds_matrices(kind) ? columns + 1 : 1;
    std::vector<double> one_covariance(kind == Covariance::spherical ? 1
                                                                     : (columns - 1) * side + 1);
    for (Index column = 0; column < columns; ++column) {
        if (kind == Covariance::spherical)
            one_covariance[0] += variance_scale(data, column) / static_cast<double>(columns);
        else
            one_covariance[column * side] = variance_scale(data, column);
    }
    Parameter means{"means", {form.states, columns}, {}};
    Parameter covariances{"covariances", covariance_shape(kind, form.states, columns), {}};
    for (Index state = 0; state < form.states; ++state) {
        std::ranges::copy(data.moments().means, std::back_inserter(means.values));
        if (state == 0 || kind != Covariance::tied)
            std::ranges::copy(one_covariance, std::back_inserter(covariances.values));
    }
    GivenParameters given;
    given.add(means.view());
    given.add(covariances.view());
    return create_gaussian(form, given, false);
}

} // namespace

const Family gaussian_family{"gaussian", create_gaussian, neutral_gaussian, true};

Covariance parse_covariance(std::string_view name) {
    const auto *const found = std::ranges::find(covariance_names, name.empty() ? "full" : name);
    if (found == covariance_names.end())
        reject("covariance is \"", name, "\", but must be full, diag, spherical or tied");
    return static_cast<Covariance>(found - covariance_names.begin());
}

bool holds_matrices(Covariance kind) {
    return kind == Covariance::full || kind == Covariance::tied;
}

Shape covariance_shape(Covariance kind, Index states, Index columns) {
    switch (kind) {
    case Covariance::full:
        return {states, columns, columns};
    case Covariance::diag:
        return {states, columns};
    case Covariance::spherical:
        return {states};
    default:
        return {columns, columns};
    }
}

void check_finite(const Data &data) {
    if (data.range().least == -infinity || data.range().most == infinity)
        data.reject_first([](double value) { return std::isinf(value); },
                          "an observation must be finite, or NaN if it is missing");
}

std::shared_ptr<const Emission> make_gaussian(Covariance kind, const Parameter &means,
                                              Parameter covariances) {
    const Index columns = means.shape[1];
    if (holds_matrices(kind))
        covariances.degrees_of_freedom =
            triangle(columns) * (std::ssize(covariances.values) / (columns * columns));
    return holds_matrices(kind) && columns > 1
               ? make_correlated_gaussian(kind, means, covariances)
               : make_independent_gaussian(kind, means, covariances);
}

Gaussian::Gaussian(Covariance kind, const Parameter &means, const Parameter &covariances)
    : Emission(means.shape[0], means.shape[1], {means, covariances}), kind_(kind),
      sharers_(kind == Covariance::tied
                   ? states() * columns() * columns() / std::ssize(covariances.values)
                   : 1) {}

std::string_view Gaussian::covariance() const {
    return covariance_names[static_cast<int>(kind_)];
}

void Gaussian::check_values(const Data &data) const {
    check_finite(data);
}

double Gaussian::cdf(Index state, Index column, double value) const {
    return normal_tails((value - mean(state, column)) / std::sqrt(variance(state, column))).lower;
}

double Gaussian::survival(Index state, Index column, double value) const {
    return normal_tails((value - mean(state, column)) / std::sqrt(variance(state, column))).upper;
}

std::vector<double> Gaussian::units(std::string_view parameter) const {
    std::vector<double> result;
    if (parameter == parameters()[0].name) {
        for (Index entry = 0; entry < states() * columns(); ++entry)
            result.push_back(std::sqrt(variance(entry / columns(), entry % columns())));
    } else if (parameter == parameters()[1].name) {
        const auto &values = parameters()[1].values;
        const Index side = holds_matrices(kind_) ? columns() : 1;
        for (Index first = 0; first < std::ssize(values); first += side * side)
            for (Index a = 0; a < side; ++a)
                for (Index b = 0; b < side; ++b)
                    result.push_back(std::sqrt(2 * values[first + a * (side + 1)]) *
                                     std::sqrt(values[first + b * (side + 1)]));
    }
    return result;
}

Pivots Gaussian::better_pivots(std::span<const double> statistics, const Pivots &pivots) const {
    // A variance is the mean square less the squared shift. Allow that to cost two digits.
    constexpr double most_cancellation = 0.99;
    Pivots moved(states() * columns());
    bool cancels = false;
    for (Index state = 0; state < states(); ++state)
        for (Index column = 0; column < columns(); ++column) {
            const Sums sum = sums(statistics, state, column);
            const double old = pivot(pivots, state, column);
            const double shift = sum.weight < least_usable_weight ? 0 : sum.first / sum.weight;
            moved[state * columns() + column] = old + shift;
            cancels = cancels ||
                      (old + shift != old && shift * sum.first > most_cancellation * sum.second);
        }
    return cancels ? moved : Pivots();
}

std::vector<PriorForm> Gaussian::prior_forms() const {
    return holds_matrices(kind_) ? GaussianPriors::forms(states(), parameters()[1])
                                 : GaussianPriors::forms(states(), columns());
}

double Gaussian::shared_log_normaliser(Index column) const {
    double total = 0;
    for (Index state = 0; state < states(); ++state)
        total += std::log(variance(state, column));
    return -0.5 * (std::log(2 * std::numbers::pi) + total / static_cast<double>(states()));
}

void Gaussian::add_shared_log_density(const Data &data, std::span<double> scores) const {
    const auto *counts = data.range().has_missing ? &data.observed_counts() : nullptr;
    for (Index column = 0; column < columns(); ++column) {
        const double shared = shared_log_normaliser(column);
        for (Index sequence = 0; sequence < data.sequences(); ++sequence) {
            const Index count = counts != nullptr ? (*counts)[sequence * columns() + column]
                                                  : data.length(sequence);
            scores[sequence] += static_cast<double>(count) * shared;
        }
    }
}

std::vector<double> Gaussian::centres(bool for_float32) const {
    std::vector<double> result(columns());
    for (Index state = 0; state < states() && for_float32; ++state)
        for (Index column = 0; column < columns(); ++column)
            result[column] += mean(state, column) / static_cast<double>(states());
    return result;
}

double Gaussian::float32_leverage(const Data &data) const {
    // Squares of deviations, and sums of them, must stay well inside float32's range.
    constexpr double largest = 1e15;
    if (std::max(-data.range().least, data.range().most) > largest)
        return infinity;
    const auto centre = centres(true);
    double most = 0;
    for (Index state = 0; state < states(); ++state) {
        double leverage = 0;
        for (Index column = 0; column < columns(); ++column) {
            const double deviation = std::sqrt(variance(state, column));
            const double size = std::abs(mean(state, column) - centre[column]) + deviation;
            if (deviation < 1e-9 || std::abs(centre[column]) + size > largest)
                return infinity;
            leverage = std::hypot(leverage, size * sensitivity(state, column));
        }
        most = std::max(most, leverage);
    }
    return most;
}

double Gaussian::variance_floor(const Data &data, const UpdateRules &rules, Index column) {
    return rules.variance_floor > 0 ? rules.variance_floor
                                    : relative_variance_floor * variance_scale(data, column);
}

} // namespace markov
