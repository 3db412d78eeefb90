#include "algorithm/errors/probe.hpp"

#include <algorithm>

namespace markov {
namespace {

constexpr int most_trials = 100;
constexpr double largest_change = 1e4;
/// An estimate within this many of its standard errors of the edge of its range is on the boundary.
constexpr double boundary_width = 0.1;

/// The curvature over a step: small enough for a parabola, and far above the scores' rounding.
double wanted_curvature(const Surface &surface) {
    return std::max(1e-4, 1e-10 * static_cast<double>(surface.rows()));
}

bool is_inside_either_way(const Surface &surface, const Offsets &step) {
    return surface.contains(step) && surface.contains(surface.scaled(step, -1));
}

/// A multiple of `direction` that is about two steps long, if there is one in range.
std::optional<Probe> find_double_step(const Surface &surface, const Offsets &direction,
                                      double longest) {
    const double wanted = 4 * wanted_curvature(surface);
    double too_short = 0;
    double too_long = longest;
    double length = 1;
    for (int trial = 0; trial < most_trials && too_long > 1.2 * too_short; ++trial) {
        // Twice a step that is exact, so that it can be halved.
        Probe probe = measure(surface, surface.scaled(surface.scaled(direction, length / 2), 2));
        const double ratio = std::abs(probe.curvature) / wanted;
        if (ratio >= 0.25 && ratio <= 4)
            return probe;
        (ratio < 1 ? too_short : too_long) = length;
        length *= std::isnan(ratio)
                      ? 1 / largest_change
                      : std::clamp(1 / std::sqrt(ratio), 1 / largest_change, largest_change);
        if (!(length > too_short && length < too_long))
            length = std::sqrt(too_short) * std::sqrt(too_long);
    }
    return std::nullopt;
}

/// Whether the range ends on one side before the log-likelihood changes, while on the other side it
/// falls. Exactly at the edge it may rise instead, as it does for a structural zero.
bool is_held_by_edge(const Surface &surface, const Offsets &direction) {
    constexpr double least_length = 1e-9;
    const double noticeable = wanted_curvature(surface);
    for (const double sign : {1.0, -1.0}) {
        if (!surface.contains(surface.scaled(direction, -sign * least_length)))
            return true;
        for (int doublings = 0; doublings < std::numeric_limits<double>::max_exponent;
             doublings += 3) {
            const double length = std::ldexp(1.0, doublings);
            const double rise = surface.rise_at(surface.scaled(direction, sign * length));
            if (rise < -noticeable) {
                const double beyond = -sign * length * boundary_width / std::sqrt(-rise);
                if (!surface.contains(surface.scaled(direction, beyond)))
                    return true;
            }
            if (!(std::abs(rise) <= noticeable))
                break;
        }
    }
    return false;
}

} // namespace

Probe measure(const Surface &surface, const Offsets &step) {
    if (!is_inside_either_way(surface, step))
        return {step, not_a_number, not_a_number};
    const double ahead = surface.rise_at(step);
    const double behind = surface.rise_at(surface.scaled(step, -1));
    return {step, (ahead - behind) / 2, -(ahead + behind)};
}

std::optional<Probe> probe_along(const Surface &surface, const Offsets &direction, double longest) {
    const auto twice = find_double_step(surface, direction, longest);
    if (!twice || twice->curvature < 0)
        return std::nullopt;
    // A straight line leaves a curved ridge with the fourth power of its length.
    Probe probe = measure(surface, surface.scaled(twice->step, 0.5));
    const bool is_parabola = std::abs(4 * probe.curvature / twice->curvature - 1) < 0.05;
    return is_parabola ? std::optional(std::move(probe)) : std::nullopt;
}

AxisFinding examine_axis(const Surface &surface, Index axis) {
    Offsets direction(surface.dimensions());
    const double size = std::abs(surface.value_on(axis));
    direction[axis] = 1e-3 * (std::isnormal(size) ? size : 1);
    auto probe = probe_along(surface, direction, infinity);
    if (!probe)
        return {is_held_by_edge(surface, direction) ? MARKOV_ENTRY_BOUNDARY
                                                    : MARKOV_ENTRY_UNDETERMINED};
    const double margin = boundary_width / std::sqrt(probe->curvature);
    if (!is_inside_either_way(surface, surface.scaled(probe->step, margin)))
        return {MARKOV_ENTRY_BOUNDARY};
    return {MARKOV_ENTRY_REGULAR, std::move(*probe)};
}

} // namespace markov
