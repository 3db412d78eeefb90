// Ending a fit early with the best model that it has.
#pragma once

#include "algorithm/fit/race.hpp"
#include "base/error.hpp"

namespace markov {

/// Thrown once from the progress callback. Unlike a cancellation it leaves later passes free to
/// run. A fit that has no model yet lets it go on to the caller.
struct Stop : Error {
    Stop() : Error(MARKOV_ERROR_CANCELLED, "the fit was stopped before it had a model") {}

    /// The runs of the race that it cut short.
    std::vector<Entrant> entrants;
};

} // namespace markov
