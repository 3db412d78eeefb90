// Second differences of the log-likelihood along one line. Steps are sized by how far the
// log-likelihood falls over them, so that nothing depends on units.
#pragma once

#include "algorithm/errors/surface.hpp"

#include <markov/assessment.h>

namespace markov {

/// A step of about a hundredth of a standard error, which may be doubled without leaving the range.
struct Probe {
    Offsets step;
    /// The log-likelihood's first derivative, and minus its second, in units of the step.
    double slope = 0;
    double curvature = 0;
};

/// Either member is NaN if the step leaves the range, one way or the other.
Probe measure(const Surface &surface, const Offsets &step);

/// Empty unless the log-likelihood curves down like a parabola along `direction`, over a step of at
/// most `longest` times it.
std::optional<Probe> probe_along(const Surface &surface, const Offsets &direction, double longest);

struct AxisFinding {
    markov_entry_kind estimate;
    /// Only if that is regular.
    Probe probe = {};
};

AxisFinding examine_axis(const Surface &surface, Index axis);

} // namespace markov
