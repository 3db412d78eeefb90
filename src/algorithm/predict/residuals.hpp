// Pseudo-residuals, as in Zucchini, MacDonald and Langrock's Hidden Markov Models for Time Series.
#pragma once

#include "backend/backend.hpp"

namespace markov {

enum class ResidualKind { ordinary, forecast };

/// Refuses a model that has none of this kind.
void check_residuals(const Hmm &model, ResidualKind kind);

/// The visits to each row that pseudo_residuals() counts as progress.
Index residual_visits(ResidualKind kind);

/// Fills `output` (rows x columns) from checked data. An impossible sequence gets NaN.
Outcome pseudo_residuals(const Context &context, const Resident<Hmm> &model,
                         const Resident<Data> &data, ResidualKind kind, const ArrayView &output);

} // namespace markov
