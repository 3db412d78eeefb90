#include "algorithm/predict/column_density.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace markov {
namespace {

/// A sum ends at a term that adds less than this share.
constexpr double negligible = 1e-14;

struct Node {
    double place;
    double weight;
};

/// Gauss and Legendre's five points, on the interval from 0 to 1.
constexpr std::array<Node, 5> nodes{{{0.046910077030668004, 0.11846344252809454},
                                     {0.23076534494715845, 0.23931433524968324},
                                     {0.5, 0.28444444444444444},
                                     {0.76923465505284155, 0.23931433524968324},
                                     {0.95308992296933200, 0.11846344252809454}}};

} // namespace

ColumnDensity::ColumnDensity(const Emission &emission, Index column)
    : emission_(emission), column_(column), window_(emission), densities_(emission.states()) {}

double ColumnDensity::log_density(Index state, double value) {
    if (value != window_.latest()[column_]) {
        window_.latest()[column_] = value;
        try {
            window_.check_latest();
            window_.log_densities(densities_);
        } catch (const Error &) {
            std::ranges::fill(densities_, -infinity);
        }
    }
    return densities_[state];
}

double ColumnDensity::log_far_tail(Index state, double value, double direction) {
    const double base = log_density(state, value);
    if (base == -infinity)
        return base;
    return base + std::log(emission_.support(column_) == Support::discrete
                               ? relative_sum(state, value, direction)
                               : relative_integral(state, value, direction));
}

double ColumnDensity::relative_sum(Index state, double value, double direction) {
    constexpr int most_terms = 4096;
    const double base = log_density(state, value);
    double total = 0.5;
    double level = 0;
    double fall = 0;
    for (int distance = 1; distance <= most_terms; ++distance) {
        const double next = log_density(state, value + direction * distance) - base;
        fall = level - next;
        level = next;
        total += std::exp(level);
        if (std::exp(level) < negligible * total)
            return total;
    }
    // Terms that fall so slowly are very nearly geometric.
    return total + (fall > 0 ? std::exp(level) / std::expm1(fall) : 0);
}

double ColumnDensity::relative_integral(Index state, double value, double direction) {
    constexpr int most_panels = 2000;
    constexpr double most_fall = 2;
    constexpr double widest = 1e307;
    const double base = log_density(state, value);
    const auto level = [&](double distance) {
        return log_density(state, value + direction * distance) - base;
    };
    double total = 0;
    double begin = 0;
    double width = std::max(std::abs(value), 1.0);
    // Panels double, and are halved until the log-density falls little across one.
    for (int panel = 0; panel < most_panels; ++panel) {
        const double lowest = level(begin) - most_fall;
        while (level(begin + width) < lowest)
            width /= 2;
        double part = 0;
        for (const Node &node : nodes)
            part += width * node.weight *
                    std::exp(std::min(level(begin + width * node.place), most_fall));
        total += part;
        if (part <= negligible * total)
            break;
        begin += width;
        width = std::min(2 * width, widest);
    }
    return std::max(total, std::numeric_limits<double>::denorm_min());
}

double ColumnDensity::resultant_length(Index state) {
    const double centre = emission_.mean(state, column_);
    const double peak = log_density(state, centre);
    // The trapezoid rule is exact to rounding for a smooth, periodic density that it resolves. This
    // one is symmetric, and falls away from its centre.
    const auto steps = static_cast<Index>(32 + 8 * std::numbers::pi * std::exp(peak));
    double mass = 0;
    double moment = 0;
    for (Index step = 0; step < steps; ++step) {
        const double angle =
            std::numbers::pi * (static_cast<double>(step) + 0.5) / static_cast<double>(steps);
        const double density = std::exp(log_density(state, centre + angle) - peak);
        mass += density;
        moment += density * std::cos(angle);
        if (density < negligible * mass)
            break;
    }
    return moment / mass;
}

} // namespace markov
