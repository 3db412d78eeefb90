#include "algorithm/particles/state_space.hpp"

#include "algorithm/symmetric_eigen.hpp"

#include <numbers>
#include <numeric>

namespace markov {
namespace {

/// A matrix whose product with its transpose is `covariance`, which may be singular. It comes from
/// the correlations, so that dimensions of very different scales are equally accurate.
std::vector<double> root_of(const std::vector<double> &covariance, Index side) {
    const auto deviation = [&](Index at) { return std::sqrt(covariance[at * side + at]); };
    Eigen::MatrixXd correlations = Eigen::MatrixXd::Identity(side, side);
    for (Index row = 0; row < side; ++row)
        for (Index column = 0; column < row; ++column)
            if (deviation(row) > 0 && deviation(column) > 0)
                correlations(row, column) =
                    covariance[row * side + column] / deviation(row) / deviation(column);
    const SymmetricEigen found = symmetric_eigen(correlations);
    // The root of an eigenvalue that is only rounding would add noise of 1e-8.
    const double rounding = 0x1p-50 * static_cast<double>(side);
    std::vector<double> root(side * side);
    for (Index column = 0; column < side; ++column)
        if (const double variance = found.values(column); variance > rounding)
            for (Index row = 0; row < side; ++row)
                root[row * side + column] =
                    deviation(row) * found.vectors(row, column) * std::sqrt(variance);
    return root;
}

} // namespace

StateSpace::StateSpace(std::string_view kind, GivenParameters parameters, Index columns) {
    if (kind == "linear_gaussian")
        read_linear_gaussian(parameters, columns);
    else if (kind == "stochastic_volatility")
        read_volatility(parameters, columns);
    else
        reject("model.kind is \"", kind,
               "\", but must be linear_gaussian or stochastic_volatility");
    parameters.require_none_left(kind);
}

std::vector<double> StateSpace::read(const ArrayView &values, const Shape &shape) {
    std::vector<double> numbers = read_parameter(values, shape).values;
    parameters_.insert(parameters_.end(), numbers.begin(), numbers.end());
    return numbers;
}

std::vector<double> StateSpace::read_covariance(const ArrayView &values, Index side) {
    std::vector<double> covariance = read(values, {side, side});
    if (!is_scatter_matrix(covariance, side))
        reject(values.name(), " must be symmetric and positive semidefinite");
    return covariance;
}

void StateSpace::read_linear_gaussian(GivenParameters &given, Index columns) {
    const ArrayView start = given.take("initial_mean");
    const Index side = start.size();
    if (side == 0)
        reject("initial_mean is empty");
    dynamics_.dimensions = side;
    dynamics_.start = read(start, {side});
    dynamics_.start_root = root_of(read_covariance(given.take("initial_covariance"), side), side);
    dynamics_.drift.assign(side, 0);
    dynamics_.transition = read(given.take("transition"), {side, side});
    dynamics_.noise_root =
        root_of(read_covariance(given.take("transition_covariance"), side), side);
    observation_ = read(given.take("observation"), {columns, side});
    observation_covariance_ = read_covariance(given.take("observation_covariance"), columns);
    std::vector<Index> all(columns);
    std::iota(all.begin(), all.end(), 0);
    observe_columns(all, columns);
}

void StateSpace::read_volatility(GivenParameters &given, Index columns) {
    if (columns != 1)
        reject("observations has ", columns, " columns, but a stochastic_volatility model has 1");
    const double mean = read(given.take("mean"), {1})[0];
    const double persistence = read(given.take("persistence"), {1})[0];
    const double deviation = read(given.take("deviation"), {1})[0];
    if (std::abs(persistence) >= 1)
        reject("persistence is ", persistence, ", but must be above -1 and below 1");
    if (deviation < 0)
        reject("deviation is ", deviation, ", but must not be negative");
    dynamics_ = {.dimensions = 1,
                 .start = {mean},
                 .start_root = {deviation / std::sqrt((1 - persistence) * (1 + persistence))},
                 .drift = {mean * (1 - persistence)},
                 .transition = {persistence},
                 .noise_root = {deviation},
                 .sensor = Dynamics::Sensor::volatility};
}

void StateSpace::observe_columns(const std::vector<Index> &observed, Index columns) {
    auto noise = marginalise(observation_covariance_, columns, observed);
    if (!noise)
        reject("observation_covariance must be positive definite");
    noise_ = std::move(*noise);
    observed_ = observed;
    whitened_.clear();
    for (const Index row : observed)
        for (Index dimension = 0; dimension < dynamics_.dimensions; ++dimension) {
            double sum = 0;
            for (const Index column : observed)
                sum += noise_.whitening[row * columns + column] *
                       observation_[column * dynamics_.dimensions + dimension];
            whitened_.push_back(sum);
        }
}

Sighting StateSpace::sight(std::span<const double> row) {
    const Index columns = std::ssize(row);
    std::vector<Index> observed;
    for (Index column = 0; column < columns; ++column)
        if (!std::isnan(row[column]))
            observed.push_back(column);
    if (observed.empty())
        return {};
    if (dynamics_.sensor == Dynamics::Sensor::volatility)
        return {-std::log(2 * std::numbers::pi) / 2, {2 * std::log(std::abs(row[0]))}, {}};

    if (observed != observed_)
        observe_columns(observed, columns);
    Sighting sighting{noise_.log_normaliser, {}, whitened_};
    for (const Index value : observed) {
        double sum = 0;
        for (const Index column : observed)
            sum += noise_.whitening[value * columns + column] * row[column];
        sighting.values.push_back(sum);
    }
    return sighting;
}

} // namespace markov
