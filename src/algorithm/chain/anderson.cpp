#include "algorithm/chain/anderson.hpp"

#include <Eigen/Cholesky>

#include <algorithm>

namespace markov {
namespace {

constexpr std::size_t most_changes = 12;
/// Keeps the normal equations, scaled to a diagonal of 1, from being singular.
constexpr double ridge = 1e-13;
/// The map is nearly linear only so far, in logarithms.
constexpr double longest_leap = 1;

Eigen::Map<const Eigen::VectorXd> view(std::span<const double> values) {
    return {values.data(), std::ssize(values)};
}

} // namespace

void Anderson::remember(std::span<const double> step, std::span<const double> image) {
    Change change{std::move(last_step_), std::move(last_image_), {}};
    last_step_.assign(step.begin(), step.end());
    last_image_.assign(image.begin(), image.end());
    for (std::size_t state = 0; state < change.of_step.size(); ++state) {
        change.of_step[state] = step[state] - change.of_step[state];
        change.of_image[state] = std::log(image[state] / change.of_image[state]);
    }
    const double square = view(change.of_step).squaredNorm();
    if (square == 0)
        return;
    if (changes_.size() == most_changes) {
        changes_.erase(changes_.begin());
        for (Change &kept : changes_)
            kept.overlaps.erase(kept.overlaps.begin());
    }
    for (const Change &earlier : changes_)
        change.overlaps.push_back(view(earlier.of_step).dot(view(change.of_step)));
    change.overlaps.push_back(square);
    changes_.push_back(std::move(change));
}

std::vector<double> Anderson::fit(std::span<const double> step) const {
    const Index count = std::ssize(changes_);
    Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(count, count);
    Eigen::VectorXd side(count);
    Eigen::VectorXd scales(count);
    for (Index row = 0; row < count; ++row) {
        const Change &change = changes_[row];
        scales[row] = 1 / std::sqrt(change.overlaps.back());
        side[row] = scales[row] * view(change.of_step).dot(view(step));
        for (Index column = 0; column < row; ++column)
            normal(row, column) = scales[row] * scales[column] * change.overlaps[column];
        normal(row, row) = 1 + ridge;
    }
    const Eigen::VectorXd multiples = normal.ldlt().solve(side).cwiseProduct(scales);
    return {multiples.data(), multiples.data() + count};
}

void Anderson::advance(std::span<double> point, std::span<const double> image) {
    std::vector<double> step(point.size());
    for (std::size_t state = 0; state < point.size(); ++state)
        step[state] = std::log(image[state] / point[state]);
    remember(step, image);
    std::ranges::copy(image, point.begin());
    if (changes_.empty())
        return;

    const std::vector<double> multiples = fit(step);
    Eigen::VectorXd leap = Eigen::VectorXd::Zero(std::ssize(point));
    for (std::size_t index = 0; index < changes_.size(); ++index)
        leap -= multiples[index] * view(changes_[index].of_image);
    if (!leap.allFinite())
        return;
    const double share = longest_leap / std::max(leap.lpNorm<Eigen::Infinity>(), longest_leap);
    for (Index state = 0; state < leap.size(); ++state)
        point[state] *= std::exp(share * leap[state]);
}

} // namespace markov
