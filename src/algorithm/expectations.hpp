// What smoothing and the E-step say about the hidden path.
#pragma once

#include "backend/backend.hpp"

namespace markov {

/// The shape of transition_counts(), which is that of the transitions as a parameter.
Shape shape_of_counts(const Hmm &model);

/// Fills `counts` with the expected transitions, or refuses an impossible sequence.
Outcome transition_counts(const Context &context, const Resident<Hmm> &model,
                          const Resident<Data> &data, const ArrayView &counts);

/// Fills `gradient` (rows x states) with the log-likelihood's derivatives by the log-densities.
Outcome emission_gradient(const Context &context, const Resident<Hmm> &model,
                          const Resident<Data> &data, const ArrayView &gradient);

} // namespace markov
