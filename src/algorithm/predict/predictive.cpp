#include "algorithm/predict/predictive.hpp"

#include "base/tails.hpp"
#include "model/families/regression.hpp"

#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>

namespace markov {
namespace {

/// Below this a tail may have lost digits to underflow.
constexpr double least_plain_tail = 1e-280;

/// Numbers the doubles in ascending order, with zero at 0.
double double_at(std::int64_t place) {
    return place < 0 ? -std::bit_cast<double>(-place) : std::bit_cast<double>(place);
}

} // namespace

Predictive::Predictive(const Emission &emission, Index column)
    : regression_(as_regression(emission)),
      emission_(regression_ != nullptr ? regression_->noise() : emission), column_(column),
      support_(emission_.support(column)), density_(emission_, column), shifts_(emission.states()) {
}

void Predictive::require_support(const Emission &emission, std::string_view purpose) try {
    Predictive(emission, 0).tail(0, 0, Side::lower);
} catch (const Error &error) {
    fail(error.status(), error.what(), ", and so no ", purpose);
}

void Predictive::condition_on(std::span<const Ranged> weights, std::span<const double> terms) {
    weights_ = weights;
    for (Index state = 0; regression_ != nullptr && state < std::ssize(weights); ++state)
        shifts_[state] = regression_->expected(state, terms);
}

template <class Term>
double Predictive::average(const Term &term) const {
    double total = 0;
    for (Index state = 0; state < std::ssize(weights_); ++state)
        if (weights_[state] != 0)
            total += plain(weights_[state]) * term(state);
    return total;
}

double Predictive::mean() {
    if (support_ == Support::circular)
        return mean_direction();
    return average([&](Index state) { return shifts_[state] + emission_.mean(state, column_); });
}

double Predictive::mean_direction() {
    for (Index state = std::ssize(resultant_lengths_); state < emission_.states(); ++state)
        resultant_lengths_.push_back(density_.resultant_length(state));
    const auto component = [&](double (*project)(double)) {
        return average([&](Index state) {
            return resultant_lengths_[state] * project(emission_.mean(state, column_));
        });
    };
    const double sine = component([](double angle) { return std::sin(angle); });
    const double cosine = component([](double angle) { return std::cos(angle); });
    return std::hypot(sine, cosine) > 1e-12 ? std::atan2(sine, cosine) : not_a_number;
}

double Predictive::tail(Index state, double value, Side side) const {
    return side == Side::lower ? emission_.cdf(state, column_, value - shifts_[state])
                               : emission_.survival(state, column_, value - shifts_[state]);
}

double Predictive::quantile(double level) const {
    // Rounding must not decide whether a jump that ends exactly at the level reaches it.
    const double slack = support_ == Support::discrete ? 1e-13 : 0;
    const auto is_reached = [&](double value) {
        const Side side = level <= 0.5 ? Side::lower : Side::upper;
        const double mass = average([&](Index state) { return tail(state, value, side); });
        return side == Side::lower ? mass >= level * (1 - slack)
                                   : mass <= (1 - level) * (1 + slack);
    };
    // Halving the doubles, and not the line, needs no bracket and lands exactly on a jump.
    auto above =
        std::bit_cast<std::int64_t>(support_ == Support::circular ? std::numbers::pi : infinity);
    auto below = -above;
    while (below + 1 < above) {
        const std::int64_t middle = std::midpoint(below, above);
        (is_reached(double_at(middle)) ? above : below) = middle;
    }
    return double_at(above);
}

double Predictive::middle_tail(Index state, double value, Side side) const {
    const bool jumps =
        support_ == Support::discrete || (support_ == Support::zero_inflated && value == 0);
    const double own = tail(state, value, side);
    return jumps ? (tail(state, value - 1, side) + own) / 2 : own;
}

double Predictive::log_middle_tail(double value, Side side) {
    const double mass = average([&](Index state) { return middle_tail(state, value, side); });
    // An angle's tail ends at pi, and its density need not fall on the way there.
    if (mass >= least_plain_tail || support_ == Support::circular)
        return std::log(mass);
    // A far tail is dear, and follows its density closely enough to tell which can be left out.
    constexpr double negligible_log = -100;
    std::vector<double> guides(weights_.size());
    for (Index state = 0; state < std::ssize(weights_); ++state)
        guides[state] =
            logarithm(weights_[state]) + density_.log_density(state, value - shifts_[state]);
    const double least_guide = std::ranges::max(guides) + negligible_log;
    LogSum sum;
    for (Index state = 0; state < std::ssize(weights_); ++state) {
        const double own = middle_tail(state, value, side);
        sum.add(logarithm(weights_[state]) +
                (own >= least_plain_tail || guides[state] < least_guide
                     ? std::log(own)
                     : density_.log_far_tail(state, value - shifts_[state],
                                             side == Side::lower ? -1 : 1)));
    }
    return sum.value();
}

double Predictive::normal_score(double value) {
    const double lower = log_middle_tail(value, Side::lower);
    // One less the lower tail keeps its digits only while it is large.
    if (lower < -std::numbers::ln2)
        return -normal_depth(lower);
    return normal_depth(lower < -0.01 ? std::log(-std::expm1(lower))
                                      : log_middle_tail(value, Side::upper));
}

} // namespace markov
