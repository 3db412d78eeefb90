// A likelihood without bound rewards a state that shrinks onto a few points. Such a fit is no
// answer.
#pragma once

#include "algorithm/fit/round.hpp"

namespace markov {

/// From best to worst.
enum class Collapse {
    none,
    /// A state holds a handful of rows, and is far narrower than another.
    spike,
    /// Only a floor or a ridge holds a state open, and the data as a whole does not force that.
    singular
};

/// `pooled` fits all the rows with one distribution.
Collapse collapse_of(const Estimate &estimate, const Emission &pooled, const UpdateRules &rules);

} // namespace markov
